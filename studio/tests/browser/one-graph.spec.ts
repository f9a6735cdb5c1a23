/** The canvas and the stage view show one pipeline, and neither undoes the other's work. */
import type { Page } from "@playwright/test";
import { config, drag, inForce, layoutState, node, saved, stage, standing } from "../support/canvas";
import { audit, button, downloaded, expect, field, open, row, submit, test } from "../support/fixtures";

let firstRevision = 0;

test.beforeEach(async ({ system }) => {
  firstRevision = (await system.rpc<{ revision: number }>("PipelineService/ListPipelines")).revision;
});

test.afterEach(async ({ system }) => {
  await system.rpc("PipelineService/EndLayout");
  await system.rpc("PipelineService/Apply");
  await system.rpc("PipelineService/Rollback", { number: firstRevision });
});

async function openGraph(page: Page) {
  await open(page, "Pipelines");
  await button(page, "Graph").click();
}

async function apply(page: Page) {
  await button(page, "Apply…").click();
  await submit(page, "Apply");
  await expect(standing(page)).toContainText("Applied");
}

const select = (page: Page, label: string) => page.getByRole("group", { name: label, exact: true }).press("Enter");

test("a layout comes back after a restart, but not after another admin has ended it", async ({
  page,
  otherPage,
  system,
}) => {
  await openGraph(page);
  await stage(page, "Rerank").click();
  await inForce(page, "rerank off");
  await expect(page.locator(".facts")).toContainText("Live layout");

  await open(otherPage, "Admin", "Revisions");
  await button(otherPage, "End layout").click();
  await otherPage.getByRole("tab", { name: "Audit log" }).click();
  await expect(row(otherPage, "layout.end").first()).toContainText("rerank off");
  await page.reload();
  await expect(page.getByText("has been ended, applied or replaced")).toBeVisible();
  await expect(node(page, "rerank")).toBeVisible();
  expect((await layoutState(system)).live).toBe(false);

  await button(page, "Bring it back").click();
  await inForce(page, "rerank off");
  await page.goto("about:blank");
  await system.restart();
  expect((await layoutState(system)).live).toBe(false);
  await page.goto(system.link);
  await expect.poll(() => config(system)).toMatchObject({ skip_rerank: true });
});

test("undoing back to the start leaves no layout, and Apply keeps the edits of both views", async ({
  page,
  system,
}) => {
  await openGraph(page);
  await stage(page, "Dense").click();
  await inForce(page, "dense off");
  await button(page, "Undo").click();
  await expect(standing(page)).toContainText("Applied");
  expect([(await layoutState(system)).live, await saved(page)]).toEqual([false, null]);

  await stage(page, "Dense").click();
  await stage(page, "Rerank").click();
  await inForce(page, "dense off, rerank off");
  await button(page, "Stages").click();
  await expect(stage(page, "Use rerank")).not.toBeChecked();
  await stage(page, "Use rerank").click();
  await field(page, "Top-k").fill("7");
  await button(page, "Save draft").click();
  await apply(page);
  expect(await config(system)).toMatchObject({ skip_rerank: false, search_mode: "sparse", top_k: 7 });
});

test("a tool from the stage view is drawn, and stays off when a node is moved", async ({ page, system }) => {
  const hashes = async () => {
    type Reply = { revision: { info: { hashes: Record<string, string> } } };
    return (await system.rpc<Reply>("PipelineService/GetRevision")).revision.info.hashes;
  };
  await open(page, "Pipelines", "Pre-retrieval");
  await button(page, "Add a tool").click();
  await page.getByRole("button", { name: /^Rewrite/ }).click();
  await expect(page.getByRole("tab", { name: "Pre-retrieval" })).toContainText("LLM");
  await stage(page, "Rewrite").click();
  await button(page, "Graph").click();
  await expect(node(page, "rewrite")).toContainText("off");
  await button(page, "Save draft").click();
  await apply(page);
  const before = await hashes();

  await drag(page, "chitchat");
  await inForce(page, "only the drawing changed");
  await audit(page, "canvas-page");
  await apply(page);
  await expect(node(page, "rewrite")).toContainText("off");
  expect(await hashes()).toEqual({ ...before, "looks/balanced": expect.any(String) });
});

test("a label and a top-k are applied and exported, and go with Reset; a refused value cannot be applied", async ({
  page,
  system,
  refusals,
}) => {
  refusals.push(400);
  await openGraph(page);
  await select(page, "Answer");
  await field(page, "Label").fill("Reply");
  await field(page, "Top-k").fill("3");
  await inForce(page, "top-k 3");
  await field(page, "Top-k").fill("5000");
  await expect(standing(page)).toContainText("Not in force");
  await button(page, "Apply 1 change…").click();
  await expect(button(page.getByRole("dialog"), "Apply")).toBeDisabled();
  await submit(page, "Cancel");
  await button(page, "Discard").click();
  await expect(field(page, "Top-k")).toHaveValue("3");
  await apply(page);

  await page.reload();
  const { nodes } = JSON.parse((await downloaded(page, button(page, "Export"))).text) as { nodes: { data: object }[] };
  expect(nodes.map(({ data }) => data)).toContainEqual({ label: "Reply", top_k: 3 });
  await button(page, "Reset").click();
  await inForce(page, "top-k 5");
  await expect(node(page, "answer")).toContainText("Answer");
  expect(await config(system)).toMatchObject({ top_k: 5 });
});

test("any pipeline is drawn, and the canvas then edits its draft", async ({ page, system }) => {
  await openGraph(page);
  await field(page, "Pipeline").selectOption("research");
  await expect(page.locator(".stage-node")).toHaveCount(11);
  await field(page, "Pipeline").selectOption("fast");
  await expect(stage(page, "Rerank")).not.toBeChecked();
  await stage(page, "Sparse").click();
  await expect(standing(page)).toContainText("Unsaved changes");
  await button(page, "Stages").click();
  await expect(field(page, "Mode")).toHaveValue("dense");
  expect((await layoutState(system)).live).toBe(false);
  await button(page, "Discard").click();
});

test("the stage view picks from lists, opens a shared tool and orders a stage's prompts", async ({ page, system }) => {
  const prompts = ["formal", "short"].map((name) => ({ name, type: "retrieval_semantic_query", text: `Be ${name}.` }));
  await system.rpc("PipelineService/SaveDrafts", { definitions: { prompts } });
  await open(page, "Pipelines");
  await page.getByRole("checkbox", { name: "examples" }).check();
  await page.getByRole("combobox", { name: "Documents" }).selectOption("quillfeather-nda.txt");
  await button(page, "Open the shared tool").click();
  await expect(page.getByRole("dialog")).toContainText(/Tool: search.*A change affects/);
  await submit(page, "Cancel");

  await page.getByRole("tab", { name: "Pre-retrieval" }).click();
  for (const { name } of prompts) await field(page, "Add a prompt").selectOption(name);
  await button(page, "Move short up").click();
  await page.getByRole("tab", { name: "Generation" }).click();
  await expect(stage(page, "Answer")).toHaveCount(0);
  await button(page, "Save draft").click();
  await expect(standing(page)).toContainText("Draft");
  const { stdout } = await system.cli("pipelines", "show", "balanced");
  expect(stdout).toMatch(
    /connections:\s+- examples\s+documents:\s+- quillfeather-nda.txt[^]*prompts:\s+- short\s+- formal/,
  );
});
