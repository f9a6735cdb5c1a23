import { HOSTING } from "../support/contracts";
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
  row,
  submit,
  test,
} from "../support/fixtures";

const NAME = "Marrowgate hosting agreement.txt";

test("a contract is scanned, a flag is resolved, and the matrix, the register and the export have it", async ({
  page,
}) => {
  await open(page, "Review");
  await pick(page, "Scan contracts", file(NAME, HOSTING));
  await submit(page, "Scan");
  await button(page, "Scan stored documents").click();
  for (const name of ["harbourline", "quillfeather"]) await page.getByRole("checkbox", { name }).check();
  await submit(page, "Scan");
  await expect(region(page, "Uploads")).toContainText("1 of 1 file done");
  await button(page, "Clear finished").click();
  await expect(page.getByRole("row")).toHaveCount(4);
  await audit(page, "review");

  await page.getByRole("link", { name: NAME }).click();
  const flag = page.getByRole("listitem").filter({ hasText: "Automatic renewal" });
  await flag.getByRole("button").first().click();
  await expect(page.locator("mark.current").first()).toContainText("automatically renew");
  await audit(page, "contract");
  await field(flag, "Note").fill("Struck out in the second draft.");
  await button(flag, "Resolve").click();
  await expect(flag).toContainText("Resolved by admin");
  await page.reload();
  await expect(flag).toContainText("Resolved");
  for (const [verb, status] of [
    ["Escalate", "Escalated"],
    ["Dismiss", "Dismissed"],
  ] as const) {
    await button(page, verb).click();
    await expect(page.getByText(`${status} by admin`)).toBeVisible();
  }
  expect((await downloaded(page, button(page, "CSV"))).text).toContain("Struck out in the second draft.");

  await open(page, "Review", "Matrix");
  await expect(row(page, NAME).getByRole("link", { name: /^Decided.*Automatic renewal/ })).toBeVisible();
  expect((await downloaded(page, button(page, "Matrix as CSV"))).text.trim().split("\n")).toHaveLength(4);
  await audit(page, "matrix");
  await page.getByRole("tab", { name: "Register" }).click();
  await expect(row(page, NAME)).toContainText("2025-02-01");
  await audit(page, "register");
  expect((await downloaded(page, button(page, "Register as CSV"))).text).toContain(NAME);
  expect((await downloaded(page, button(page, "Calendar"))).text).toContain("BEGIN:VCALENDAR");
  await button(row(page, NAME), "Delaware").click();
  await expect(region(page, "Source").locator("mark")).toContainText("State of Delaware");
});

test("a playbook is checked as it is typed, and saved as a new version", async ({ page }) => {
  await open(page, "Review", "Playbooks");
  await expect(region(page, "Rules")).toContainText("Liability is limited.");
  await audit(page, "playbooks");
  await button(page, "New playbook").click();
  const yaml = field(page, "The playbook's YAML");
  const starter = await yaml.inputValue();
  await yaml.fill(starter.replace("severity: high", "severity: dire"));
  await expect(page.getByRole("alert")).toContainText("Line 7");
  await expect(button(page, "Save a new version")).toBeDisabled();
  for (const [version, source] of [starter, starter.replace("1 year", "2 years")].entries()) {
    await yaml.fill(source);
    await button(page, "Save a new version").click();
    await expect(notice(page)).toContainText(`Version ${version + 1} of our-terms is saved.`);
  }
  await button(page, "Delete the playbook").click();
  await submit(page, "Delete");
  await expect(field(page, "Playbook")).not.toContainText("our-terms");
});

test("a contract that is attached in the chat is scanned, and leads to its review", async ({ page }) => {
  await button(page, "Pipeline").click();
  await pick(page, "Attach files", file(NAME, HOSTING));
  await expect(await ask(page, "")).toContainText("renew");
  await expect(page.locator('[data-id="scan"] .stage-node')).toHaveAttribute("data-status", "done");
  await expect(page.getByRole("link", { name: "Review the flags" })).toBeVisible();
  await expect(page.locator(".answer")).toBeInViewport();
  await audit(page, "chat-scan");
  await page.getByRole("link", { name: "Review the flags" }).click();
  await expect(page.getByRole("document").locator("mark").first()).toBeVisible();
});
