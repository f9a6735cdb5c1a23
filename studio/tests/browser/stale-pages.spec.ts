import type { Page } from "@playwright/test";
import { HOSTING } from "../support/contracts";
import { button, expect, field, file, open, pick, row, submit, test } from "../support/fixtures";

test("a stale page cannot overwrite an escalation, and both notes are kept", async ({ page, otherPage, refusals }) => {
  refusals.push(409);
  const flagOn = (each: Page) => each.getByRole("listitem").filter({ hasText: "Automatic renewal" });
  await open(page, "Review");
  await pick(page, "Scan contracts", file("stale.txt", HOSTING));
  await submit(page, "Scan");
  await page.getByRole("link", { name: "stale.txt" }).click();
  await otherPage.goto(page.url());
  for (const each of [page, otherPage]) await flagOn(each).getByRole("button").first().click();
  await field(page, "Note").fill("Fine by me.");

  await field(otherPage, "Note").fill("Ask the partner.");
  await button(otherPage, "Escalate").click();
  await open(otherPage, "Review", "Escalated");
  await expect(row(otherPage, "stale.txt")).toContainText("Ask the partner.");

  await button(page, "Dismiss").click();
  await expect(page.getByRole("alert")).toContainText("escalated");
  await expect(flagOn(page)).toContainText("Ask the partner.");
  await button(page, "Dismiss").click();
  await expect(flagOn(page)).toContainText(/Escalated by admin.*Ask the partner.*Dismissed by admin.*Fine by me/);
});

test("a stale form does not bring back a grant that another admin removed", async ({ page, otherPage, refusals }) => {
  refusals.push(409);
  await open(page, "Admin", "People and keys");
  await button(page, "New principal").click();
  await field(page, "Name").fill("rita");
  await button(page, "Add a grant").click();
  await field(page, "Compartments").fill("Smith, Jones");
  await submit(page, "Save");
  await expect(row(page, "rita")).toContainText("“Smith, Jones” up to internal");
  await button(page, "Edit rita").click();

  await open(otherPage, "Admin", "People and keys");
  await button(otherPage, "Edit rita").click();
  await button(otherPage, "Remove the grant").click();
  await submit(otherPage, "Save");

  await field(page, "Role").selectOption("Editor");
  await button(page.getByRole("dialog"), "Save").click();
  await expect(page.getByRole("alert")).toContainText("changed");
  await otherPage.reload();
  await expect(row(otherPage, "rita")).toContainText(/Reader.*Nothing/);
});

test("Discard clears the conflict of a pipeline that another admin saved first", async ({
  page,
  otherPage,
  system,
  refusals,
}) => {
  refusals.push(409);
  for (const [each, topK] of [
    [page, "3"],
    [otherPage, "4"],
  ] as const) {
    await each.goto(`${system.url}#/pipelines/fast`);
    await field(each, "Top-k").fill(topK);
  }
  await button(otherPage, "Save draft").click();
  await expect(otherPage.locator(".layout-status")).toContainText("Draft");
  await button(page, "Save draft").click();
  await expect(page.getByRole("alert")).toContainText("after you read it");
  await button(page, "Discard").click();
  await expect(page.getByRole("alert")).toHaveCount(0);
  await expect(field(page, "Top-k")).toHaveValue("4");
  await field(page, "Top-k").fill("6");
  await button(page, "Save draft").click();
  await expect(page.locator(".layout-status")).toContainText("Draft");
  await system.rpc("PipelineService/DiscardDraft", { kind: "pipeline", name: "fast" });
});

test("signing out signs out the other tabs", async ({ page, system }) => {
  const tab = await page.context().newPage();
  await tab.goto(system.link);
  await expect(button(tab, "Sign out")).toBeVisible();
  await button(page, "Sign out").click();
  await expect(tab.getByRole("heading", { name: "Sign in to Citebus" })).toBeVisible();
});
