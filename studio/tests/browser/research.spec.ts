import {
  audit,
  button,
  downloaded,
  expect,
  field,
  file,
  open,
  pick,
  region,
  row,
  submit,
  test,
} from "../support/fixtures";
import { BIBTEX } from "../support/papers";

const TOPIC = "Language models for contract review";

test("a report is made from a file, read, traced to a sentence, downloaded and deleted", async ({ page }) => {
  await open(page, "Research");
  await field(page, "Topic").fill(TOPIC);
  await pick(page, "Add reference files", file("papers.bib", BIBTEX));
  await expect(page.getByText("No outside provider is asked.")).toBeVisible();
  await button(page, "Start the research").click();
  await expect(region(page, "Stages").getByRole("img", { name: "Done" })).toHaveCount(11);
  await expect(row(page, TOPIC)).toBeVisible();
  await audit(page, "research");

  await page.getByRole("link", { name: "Read the report" }).click();
  await expect(region(page, "Scope and search")).toContainText(/Duplicates1/);
  await expect(region(page, "References")).not.toContainText("alpine");
  await expect(page.locator(".injected")).toHaveCount(0);
  const statement = region(page, "Summary").getByRole("listitem").first();
  await statement.getByRole("button").first().click();
  await expect(statement).toContainText((await region(page, "Paper").locator("mark").textContent())!);
  await audit(page, "report");
  await field(page, "Format").selectOption("BibTeX");
  expect((await downloaded(page, button(page, "Download"))).text).toContain("Do language models speed up");

  await button(page, "All reports").click();
  await button(page, `Delete ${TOPIC}`).click();
  await submit(page, "Delete");
  await expect(page.getByText("No reports yet")).toBeVisible();
});
