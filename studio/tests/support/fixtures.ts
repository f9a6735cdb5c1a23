import { test as base, expect, type Locator, type Page } from "@playwright/test";
import axeCore, { type RunOptions } from "axe-core";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { EXAMPLES, startSystem, type System } from "./system";

export { expect };
// In the page, once it has been put there.
declare const axe: typeof axeCore;

interface Fixtures {
  /** The HTTP statuses that the test provokes. Chromium logs each as an error. */
  refusals: number[];
  /** The admin in a second browser, which shares no storage with the first. */
  otherPage: Page;
}

/** Signed in as the admin. Any error in the console, and any request to another host, fails the test. */
export const test = base.extend<Fixtures, { system: System }>({
  system: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const system = await startSystem();
      await system.rpc("AccessService/SetConnection", {
        connection: { name: "examples", sensitivity: "SENSITIVITY_INTERNAL" },
      });
      await system.cli("ingest", EXAMPLES, "--connection", "examples", "--meta", "year=2025");
      await use(system);
      await system.stop();
    },
    { scope: "worker", timeout: 300_000 },
  ],
  // eslint-disable-next-line no-empty-pattern
  refusals: ({}, use) => use([]),
  otherPage: async ({ browser, system }, use) => {
    const context = await browser.newContext();
    const page = await context.newPage();
    await page.goto(system.link);
    await use(page);
    await context.close();
  },
  page: async ({ page, system, refusals }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on(
      "dialog",
      (dialog) => void (dialog.type() === "beforeunload" || faults.push(dialog.message()), dialog.accept()),
    );
    page.on(
      "request",
      (request) =>
        request
          .url()
          .replace(/^blob:/, "")
          .startsWith(system.url) || faults.push(request.url()),
    );
    page.on("console", (message) => {
      const provoked = refusals.some((status) => message.text().includes(`status of ${status}`));
      if (message.type() === "error" && !provoked) faults.push(`${message.text()} ${message.location().url}`);
    });
    await page.goto(system.link);
    await use(page);
    await page.close();
    await system.rpc("PipelineService/EndLayout");
    expect(faults).toEqual([]);
  },
});

type Scope = Page | Locator;
export const button = (scope: Scope, name: string | RegExp) => scope.getByRole("button", { name, exact: true });
export const region = (scope: Scope, name: string) => scope.getByRole("region", { name, exact: true });
export const field = (scope: Scope, name: string) => scope.getByLabel(name, { exact: true });
export const row = (scope: Scope, text: string) => scope.getByRole("row").filter({ hasText: text });
export const notice = (page: Page) => page.locator(".notice");

export async function open(page: Page, view: string, tab?: string) {
  await page.getByRole("navigation", { name: "Views" }).getByRole("link", { name: view }).click();
  if (tab) await page.getByRole("tab", { name: tab }).click();
}

/** Presses a dialog's button, and waits for the dialog to go. */
export async function submit(page: Page, name: string) {
  await button(page.getByRole("dialog"), name).click();
  await expect(page.getByRole("dialog")).toHaveCount(0);
}

/** Gives the exchange once it has ended. */
export async function ask(page: Page, question: string) {
  const before = await page.getByRole("article").count();
  await field(page, "Question").fill(question);
  await page.keyboard.press("Enter");
  const exchange = page.getByRole("article").nth(before);
  await expect(exchange).toHaveAttribute("aria-busy", "false");
  return exchange;
}

export const file = (name: string, content: string | Buffer) => ({
  name,
  mimeType: "application/octet-stream",
  buffer: Buffer.from(content),
});

export async function pick(page: Page, name: string, ...files: ReturnType<typeof file>[]) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, name).click()]);
  await chooser.setFiles(files);
}

export async function downloaded(page: Page, from: Locator) {
  const [download] = await Promise.all([page.waitForEvent("download"), from.click()]);
  return { name: download.suggestedFilename(), text: await readFile(await download.path(), "utf8") };
}

/** Runs axe-core on what is shown, in both themes. With STUDIO_SCREENSHOTS=FOLDER it also saves a picture of each. */
export async function audit(page: Page, name: string) {
  await expect(page.locator(".state.loading")).toHaveCount(0);
  if (await page.evaluate(() => typeof axe === "undefined")) await page.evaluate(`${axeCore.source}; null`);
  for (const theme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme: theme });
    await expect(page.locator("html")).toHaveAttribute("data-theme", theme);
    const folder = process.env.STUDIO_SCREENSHOTS;
    if (folder) await page.screenshot({ path: join(folder, `${name}-${theme}.png`) });
    // Only the colours differ between the themes.
    const options: RunOptions = {
      resultTypes: ["violations"],
      ...(theme === "dark" && { runOnly: ["color-contrast"] }),
    };
    const violations = await page.evaluate(async (given) => (await axe.run(given)).violations, options);
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    const findings = serious.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
    );
    expect.soft(findings, `${name}, ${theme}`).toEqual([]);
  }
}
