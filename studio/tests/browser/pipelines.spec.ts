import { ask, audit, button, expect, field, notice, open, row, submit, test } from "../support/fixtures";
import { NOTICE } from "../support/system";

test("a new pipeline is edited by stage and tested, and its conversation is kept until Clear", async ({ page }) => {
  await open(page, "Pipelines");
  await button(page, "New pipeline").click();
  await field(page, "Name").fill("Supplier contracts");
  await submit(page, "Create");
  await expect(page.getByRole("search")).toBeVisible();
  await field(page, "Top-k").fill("3");
  await audit(page, "stages-retrieval");

  await page.getByRole("tab", { name: "Pre-retrieval" }).click();
  await button(page, "Add a tool").click();
  await page.getByRole("button", { name: /^Rewrite/ }).click();
  await expect(field(page, "Prompt")).toHaveValue(/Rewrite this query.*{target}/);
  await expect(page.getByRole("listitem", { name: "Rewrite" })).toContainText("LLM");
  await button(page, "Add a tool").click();
  await page.getByRole("button", { name: /^Expand identifiers/ }).click();
  await expect(page.getByRole("listitem", { name: "Expand identifiers" })).toContainText("LOCAL");
  await button(page, "Move Expand identifiers up").click();

  const exchange = await ask(page, NOTICE);
  await expect(page.getByText("+1 LLM call")).toBeVisible();
  await exchange.getByText("Trace", { exact: true }).click();
  const stages = exchange.getByRole("list", { name: "Stages" });
  await expect(stages.locator("strong")).toContainText(["expand_multi_query", "rewrite", "rerank", "answer"]);
  await expect(stages.getByRole("listitem").filter({ hasText: "expand_multi_query" })).toContainText("How much notice");
  await expect(exchange.getByRole("link", { name: "trace dashboard" })).toHaveAttribute(
    "href",
    /\/trace\/[0-9a-f]{32}$/,
  );
  await stages.scrollIntoViewIfNeeded();
  await audit(page, "stages");
  await exchange.getByText("Documents", { exact: true }).click();
  await expect(exchange.getByRole("list", { name: "Passages" }).getByRole("listitem")).toHaveCount(3);
  await exchange.getByText("Final prompt").click();
  await expect(exchange).toContainText(`Question: ${NOTICE}`);

  await field(page, "Pipeline").selectOption("balanced");
  await expect(exchange).toHaveCount(0);
  await field(page, "Pipeline").selectOption("Supplier contracts");
  await expect(exchange).toContainText("ninety (90) days");
  await button(page, "Clear").click();
  await expect(exchange).toHaveCount(0);

  await page.getByRole("tab", { name: "General" }).click();
  await audit(page, "stages-general");
  await button(page, "Delete this pipeline").click();
  await submit(page, "Delete");
  await expect(button(page, "Nothing to apply")).toBeVisible();
});

test("a prompt is edited, applied with a diff, and rolled back", async ({ page, system, refusals }) => {
  refusals.push(400);
  async function finalPrompt() {
    const { stdout } = await system.cli("ask", NOTICE, "--test");
    return stdout;
  }
  await open(page, "Pipelines", "Generation");
  await page.getByRole("button", { name: /^Answer LLM/ }).click();
  await field(page, "Template").fill("Answer as counsel would. {query}");
  await expect(page.getByText("It lacks {context}.")).toBeVisible();
  await button(page, "Save draft").click();
  await expect(page.getByRole("alert")).toContainText("lacks the placeholder {context}");
  await field(page, "Template").fill("{context}\n\nAnswer as counsel would. {query}");
  await button(page, "Save draft").click();
  await audit(page, "stages-generation");

  await button(page, "Apply 1 change…").click();
  await expect(field(page, "Differences").locator(".good")).toContainText([/Answer as counsel would/]);
  await field(page, "Note").fill("A lawyer's tone");
  await audit(page, "apply");
  await submit(page, "Apply");
  await expect(notice(page)).toContainText(/Revision \d+ is active/);
  expect(await finalPrompt()).toContain("as counsel would");

  await open(page, "Admin");
  await expect(row(page, "A lawyer's tone")).toContainText("Active");
  await button(page, "Roll back…").first().click();
  await expect(field(page, "Differences").locator(".danger")).toContainText([/Answer as counsel would/]);
  await submit(page, "Roll back");
  await expect(row(page, "Rolled back").first()).toContainText("Active");
  expect(await finalPrompt()).not.toContain("as counsel would");
  await audit(page, "admin-revisions");
});
