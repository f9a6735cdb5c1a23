import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { audit, test as base, button, expect, field, open, region, submit } from "../support/fixtures";
import { startSystem } from "../support/system";

const test = base.extend<{ share: string }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  share: async ({}, use) => {
    const share = await mkdtemp(join(tmpdir(), "citebus-share-"));
    await use(share);
    await rm(share, { recursive: true });
  },
  // eslint-disable-next-line no-empty-pattern
  system: async ({}, use) => {
    const system = await startSystem({ CITEBUS_SOURCES__ROOTS: tmpdir() });
    await use(system);
    await system.stop();
  },
});

test("a source shows its last sync and each failure, and deletes most files only when told", async ({
  page,
  system,
  share,
}) => {
  await system.cli("connections", "set", "share");
  for (const name of ["a.txt", "b.txt", "broken.pdf"]) await writeFile(join(share, name), `The text of ${name}.`);
  await open(page, "Admin");
  await page.getByRole("tab", { name: "Connections" }).click();
  await button(page, "New source").click();
  await field(page, "Connection").selectOption("share");
  await field(page, "Location").fill(share);
  await submit(page, "Save");
  const card = region(page, "Source of share");
  await expect(card).toContainText("3 added", { timeout: 60_000 });
  await card.getByText("1 file failed").click();
  await expect(card.getByRole("listitem")).toContainText("broken.pdf");

  for (const name of ["a.txt", "b.txt"]) await rm(join(share, name));
  await button(card, "Sync now").click();
  await expect(card).toContainText("Nothing was deleted, because 2 of the 3 files are gone");
  await audit(page, "admin-sources");
  await button(card, "Allow many deletions").click();
  await submit(page, "Sync and delete");
  await expect(card).toContainText("2 deleted");
});
