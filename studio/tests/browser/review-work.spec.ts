import { HOSTING } from "../support/contracts";
import {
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
  test as base,
} from "../support/fixtures";

/** A further fixture of the worker gives these tests a system of their own, since they leave scans behind. */
const test = base.extend<object, { apart: boolean }>({ apart: [true, { scope: "worker", auto: true }] });

test("a grid fills, opens its source, and keeps a correction", async ({ page }) => {
  await open(page, "Review", "Grids");
  await button(page, "New grid").click();
  await field(page, "Questions").fill("What law governs this agreement?\nIs there a right to audit?\nWhat is the fee?");
  await submit(page, "Fill the grid");
  const cells = row(page, "harbourline").getByRole("button");
  await expect(cells).toHaveCount(3, { timeout: 60_000 });
  await cells.first().click();
  await expect(region(page, "Source").locator("mark").first()).toContainText(/law/i);
  await button(page, "Confirm").click();
  await expect(cells.first()).toContainText("Confirmed");
  await audit(page, "grid");
  await cells.nth(1).click();
  await button(page, "Correct").click();
  await field(page, "Answer").fill("Once a year");
  await submit(page, "Save");
  await page.reload();
  await expect(cells.nth(1)).toContainText("Once a year");
  expect((await downloaded(page, button(page, "CSV"))).text).toContain("Corrected by admin");
  await button(page, "Delete the grid").click();
  await submit(page, "Delete");
  await expect(page.getByText("You have no grids")).toBeVisible();
});

test("a side is picked, a notice is recorded, two drafts are compared, and all are scanned again", async ({ page }) => {
  await open(page, "Review");
  await pick(page, "Scan contracts", file("v1.txt", HOSTING), file("v2.txt", HOSTING.replace("99.5%", "95%")));
  await submit(page, "Scan");
  await page.getByRole("link", { name: "v1.txt" }).click();
  await field(page, "Our side").selectOption("Tallowmere Foods Ltd");
  await expect(page.getByText("Reviewed for Tallowmere Foods Ltd")).toBeVisible();
  await expect(page.getByRole("listitem").filter({ hasText: "One sided indemnity" })).toBeVisible();
  await audit(page, "sided");

  await open(page, "Review", "Register");
  await button(page, "Correct v1.txt, or record a notice").click();
  await field(page, "Entry").selectOption("Notice was given");
  await field(page, "Given on").fill("2026-01-05");
  await submit(page, "Save");
  await expect(row(page, "v1.txt")).toContainText("Notice given 2026-01-05");
  await button(page, "Correct v2.txt, or record a notice").click();
  await field(page, "Entry").selectOption("Correct the expiry");
  await field(page, "Expiry").fill("30 June 2031");
  await submit(page, "Save");
  await expect(row(page, "v2.txt")).toContainText("2031-06-30 Corrected");
  await audit(page, "register-entries");

  await page.getByRole("tab", { name: "Compare" }).click();
  await field(page, "Earlier version").selectOption("v1.txt (for-review)");
  await field(page, "Later version").selectOption("v2.txt (for-review)");
  await expect(page.getByRole("insertion")).toHaveText("95%");
  await audit(page, "compare");

  await page.getByRole("tab", { name: "Playbooks" }).click();
  await page.getByText("Clause types", { exact: true }).click();
  await expect(region(page, "Rules")).toContainText("cap_on_liability");
  const yaml = field(page, "The playbook's YAML");
  await yaml.fill((await yaml.inputValue()).replace("Delaware", "Dellaware"));
  await expect(region(page, "Rules")).toContainText("Did you mean 'Delaware'?");
  await button(page, "Save a new version").click();
  await expect(notice(page).last()).toContainText("Version 2 of commercial is saved.");
  await field(page, "Version").selectOption("1");
  await button(page, "Restore this version").click();
  await expect(notice(page).last()).toContainText("Version 3 of commercial has the text of version 1.");
  await button(page, "Rescan all").click();
  await expect(region(page, "Scans")).toContainText("with the playbook commercial");
});
