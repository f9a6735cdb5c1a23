import { ask, audit, button, expect, field, open, row, submit, test } from "../support/fixtures";
import { NOTICE } from "../support/system";

test("the link's token leaves the address bar and the history, and a wrong key is refused", async ({
  page,
  system,
  refusals,
}) => {
  refusals.push(401);
  await expect(button(page, "Sign out")).toBeVisible();
  expect(page.url()).toBe(system.url);
  await page.goBack();
  expect(page.url()).not.toContain("token");
  await page.goForward();
  await button(page, "Sign out").click();
  await field(page, "Access key").fill("cb_wrong");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("key");
  await audit(page, "sign-in");
  await field(page, "Access key").fill(new URL(system.link).hash.replace("#token=", ""));
  await page.keyboard.press("Enter");
  await button(page, "Dark theme").click();
  await page.reload();
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
});

test("a shared tool or prompt shows what it affects before it is changed", async ({ page }) => {
  await open(page, "Admin", "Tools");
  await audit(page, "admin-tools");
  await button(page, "Edit search").click();
  await expect(page.getByRole("dialog")).toContainText(/A change affects.*pipeline\/balanced.*pipeline\/follow-up/);
  await audit(page, "admin-tool");
  await page.keyboard.press("Escape");
  await expect(button(page, "Edit search")).toBeFocused();

  await page.getByRole("tab", { name: "Tools" }).press("ArrowRight");
  await button(page, "New prompt").click();
  await field(page, "Name").fill("plain-words");
  await field(page, "Text").fill("Write for a client who is no lawyer.");
  await submit(page, "Save draft");
  await page.getByRole("tab", { name: "Modes" }).click();
  await audit(page, "admin-modes");
  await button(page, "Edit deep").click();
  await page.getByRole("checkbox", { name: "plain-words" }).check();
  await field(page, "Steps").fill("4");
  await audit(page, "admin-mode");
  await submit(page, "Save draft");
  await page.getByRole("tab", { name: "Prompts" }).click();
  await expect(row(page, "plain-words")).toContainText("mode/deep");
  await audit(page, "admin-prompts");

  await page.getByRole("tab", { name: "Revisions" }).click();
  for (const name of ["deep", "plain-words"]) {
    await button(row(page, name), "Discard").click();
    await submit(page, "Discard");
  }
  await expect(page.getByText("Everything is applied.")).toBeVisible();
  await page.getByRole("tab", { name: "Services" }).click();
  await expect(row(page, "cross_encoder")).toContainText("1 replica");
  await audit(page, "admin-services");
  await page.getByRole("tab", { name: "Audit log" }).click();
  await expect(row(page, "draft.discard").first()).toContainText("prompt/plain-words");
  await audit(page, "admin-audit");
});

test("a reader sees only what it may use, is refused the rest, and is signed out by a revocation", async ({
  page,
  system,
  refusals,
}) => {
  refusals.push(401, 403);
  await open(page, "Admin", "Connections");
  await button(page, "New connection").click();
  await field(page, "Name").fill("board-papers");
  await field(page, "Sensitivity").selectOption("Restricted");
  await submit(page, "Save");
  await audit(page, "admin-connections");
  await page.getByRole("tab", { name: "People and keys" }).click();
  await button(page, "New principal").click();
  await field(page, "Name").fill("paralegal");
  await expect(page.getByText("With no grant, it may read nothing.")).toBeVisible();
  await button(page, "Add a grant").click();
  await field(page, "Compartments").fill("*");
  await submit(page, "Save");
  await button(page, "New key").click();
  await field(page, "Principal").selectOption("paralegal");
  await button(page, "Create").click();
  const link = await field(page, "A link that signs in with it").inputValue();
  await submit(page, "Done");
  await audit(page, "admin-keys");

  await page.goto(link);
  await expect(page.getByRole("navigation", { name: "Views" }).getByRole("link")).toHaveText([
    "Chat",
    "Documents",
    "Review",
    "Research",
  ]);
  await expect(await ask(page, NOTICE)).toContainText("ninety (90) days");
  await button(page, "Pipeline").click();
  await expect(page.locator(".stage-node")).toHaveCount(9);
  await expect(page.getByRole("switch").or(button(page, /^Remove/))).toHaveCount(0);
  await open(page, "Documents");
  await expect(row(page, "quillfeather-nda.txt")).toBeVisible();
  await expect(button(page, /^(Add documents|Delete)/)).toHaveCount(0);
  await expect(field(page, "Connection")).not.toContainText("board-papers");
  await page.goto(`${system.url}#/admin/keys`);
  await expect(page.getByText("This is for admins")).toBeVisible();
  await audit(page, "refused");
  const statuses = await page.evaluate(() => {
    const headers = { authorization: `Bearer ${sessionStorage.getItem("citebus-key")}` };
    const paths = ["citebus.v1.PipelineService/Apply", "citebus.v1.AccessService/CreateKey", "api/pipeline/config"];
    return Promise.all(paths.map(async (path) => (await fetch(path, { method: "POST", headers, body: "{}" })).status));
  });
  expect(statuses).toEqual([403, 403, 403]);

  const { keys } = await system.rpc<{ keys: { id: string; principal: string }[] }>("AccessService/ListKeys");
  await system.rpc("AccessService/RevokeKey", { id: keys.find(({ principal }) => principal === "paralegal")!.id });
  await open(page, "Review");
  await expect(page.getByRole("heading", { name: "Sign in to Citebus" })).toBeVisible();
});
