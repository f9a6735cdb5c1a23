import { readFileSync } from "node:fs";
import { join } from "node:path";
import { bypasses, config, drag, inForce, node, saved, stage, standing } from "../support/canvas";
import {
  ask,
  audit,
  button,
  downloaded,
  expect,
  field,
  file,
  notice,
  open,
  pick,
  region,
  submit,
  test,
} from "../support/fixtures";
import { NOTICE, ROOT, started } from "../support/system";

const example = (name: string) => readFileSync(join(ROOT, "tests/gateway/authoring/layouts", name), "utf8");

test("removing the reranker draws bypass edges and a run skips it, through a reload, until it is switched on", async ({
  page,
  system,
}) => {
  await button(page, "Pipeline").click();
  expect((await region(page, "Sources and pipeline").boundingBox())!.width).toBe(560);
  await button(page, "Remove Rerank").click();
  await expect(bypasses(page)).toHaveCount(2);
  await expect(stage(page, "Rerank")).not.toBeChecked();
  await inForce(page);
  await ask(page, NOTICE);
  await expect(node(page, "answer")).toHaveAttribute("data-status", "done");
  await expect(node(page, "chitchat")).toHaveAttribute("data-status", "idle");
  await expect(bypasses(page).first().locator(".particle")).toHaveCount(3);
  await audit(page, "canvas-panel");
  await page.getByRole("tab", { name: "Sources" }).click();
  await expect(page.getByRole("term").filter({ hasText: "fused" })).not.toHaveCount(0);
  await expect(page.getByRole("term").filter({ hasText: "rerank" })).toHaveCount(0);

  await page.reload();
  expect(await config(system)).toMatchObject({ skip_rerank: true });
  await button(page, "Pipeline editor").click();
  await expect(bypasses(page)).toHaveCount(2);

  await stage(page, "Rerank").click();
  await expect(bypasses(page)).toHaveCount(0);
  await expect(standing(page)).toContainText("Applied");
  expect(await saved(page)).toBeNull();
  await ask(page, NOTICE);
  await expect(node(page, "rerank")).toHaveAttribute("data-status", "done");
  await stage(page, "Rerank").press("Control+z");
  await expect(node(page, "rerank")).toHaveCount(0);
  await button(page, "Redo").click();
  await expect(node(page, "rerank")).toHaveCount(1);
});

test("a layout is exported, imported and reset, and a bad file says why", async ({ page, system, refusals }) => {
  refusals.push(400);
  await button(page, "Pipeline").click();
  await button(page, "Fill the window").click();
  await stage(page, "Dense").click();
  await inForce(page, "dense off");
  const exported = await downloaded(page, button(page, "Export"));
  expect(exported.name).toMatch(/^pipeline-layout-\d{4}-\d\d-\d\d\.json$/);
  expect(exported.text).toMatch(/^{\n {2}"version": 1/);
  expect(exported.text).not.toMatch(/selected|status|measured/);

  await button(page, "Reset").click();
  await expect(notice(page)).toHaveText("The layout is reset.");
  await expect(stage(page, "Dense")).toBeChecked();
  await pick(page, "Import", file(exported.name, exported.text));
  await expect(stage(page, "Dense")).not.toBeChecked();
  await inForce(page);
  expect(await config(system)).toMatchObject({ search_mode: "sparse" });

  const cycle = example("default.json").replace(
    /"edges": \[/,
    '$&{"id": "back", "source": "answer", "target": "planner"},',
  );
  for (const [text, cause] of [
    ["{", "not valid JSON"],
    ['{"nodes": []}', '"nodes" and "edges"'],
    [cycle, "cycle"],
  ] as const) {
    await pick(page, "Import", file("bad.json", text));
    await expect(notice(page)).toContainText(cause);
  }
  await expect(page.locator(".stage-node")).toHaveCount(8);

  await pick(page, "Import", file("flow.json", '{"nodes": [{"id": "1", "type": "input"}], "edges": []}'));
  await expect(page.getByRole("dialog")).toContainText("Nodes of a type that Citebus does not know: 1.");
  await submit(page, "Cancel");
  await expect(page.locator(".stage-node")).toHaveCount(8);

  await pick(page, "Import", file("empty.json", example("empty.json")));
  await expect(page.getByText("The layout has no nodes.")).toBeVisible();
  await expect(standing(page)).toContainText("Answer is removed from the canvas, and runs all the same.");
  await page.reload();
  await button(page, "Pipeline").click();
  await expect(page.getByText("The layout has no nodes.")).toBeVisible();
  await button(page, "Reset").click();
  await expect(node(page, "answer")).toBeInViewport();
  await expect.poll(() => saved(page)).toBeNull();
});

test("a custom tool appears in the palette with a form of its own, runs, and is applied", async ({ page, system }) => {
  const tool = await started(
    "python",
    [join(import.meta.dirname, "../support/custom_tool.py")],
    system.env,
    /is ready/,
  );
  try {
    await open(page, "Pipelines");
    await page.reload();
    await button(page, "Graph").click();
    await button(page, "Add a node").click();
    await button(page, "Add Keep first").dragTo(page.locator(".react-flow__pane"), {
      targetPosition: { x: 640, y: 420 },
    });
    await field(region(page, "Settings of Keep first"), "Count").fill("2");
    await inForce(page);
    await expect(await ask(page, NOTICE)).toContainText("2 passages");
    await expect(node(page, "keep_first")).toHaveAttribute("data-status", "done");
    await audit(page, "canvas-tool");

    await button(page, "Apply…").click();
    await expect(page.getByRole("dialog")).toContainText("house.keep_first");
    await submit(page, "Apply");
    await expect(standing(page)).toContainText("Applied");
    expect(await saved(page)).toBeNull();
    await expect(page.locator('.react-flow__edge[data-id="keep_first-answer"]')).toHaveCount(1);
  } finally {
    await system.rpc("PipelineService/EndLayout");
    await system.rpc("PipelineService/Rollback", { number: 2 });
    await tool.stop();
  }
});

test("a node is moved, wired and given settings, and a wrong one is refused", async ({ page, system, refusals }) => {
  refusals.push(400);
  await ask(page, NOTICE);
  await button(page, "Pipeline").click();
  await button(page, "Fill the window").click();
  await page.getByRole("group", { name: "Sparse", exact: true }).press("Enter");
  await field(page, "Weight").fill("25");
  await expect(standing(page)).toContainText(/Not in force.*at most 10/);
  await field(page, "Weight").fill("2.5");
  await inForce(page);
  expect(await config(system)).toMatchObject({ sparse_weight: 2.5 });
  await audit(page, "canvas");

  await drag(page, "chitchat");
  await node(page, "chitchat").locator(".source").dragTo(node(page, "answer").locator(".target"));
  await expect.poll(() => saved(page)).toContain("chitchat-answer");
  const { nodes } = JSON.parse((await saved(page))!) as { nodes: { id: string; position: { y: number } }[] };
  expect(nodes.find(({ id }) => id === "chitchat")!.position.y).toBeLessThan(200);
});
