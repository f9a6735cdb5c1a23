import type { Page } from "@playwright/test";
import { expect } from "./fixtures";
import type { System } from "./system";

export const node = (page: Page, id: string) => page.locator(`.react-flow__node[data-id="${id}"] .stage-node`);
export const bypasses = (page: Page) => page.locator('.react-flow__edge[data-id^="bypass-"]');
export const stage = (page: Page, name: string) => page.getByRole("switch", { name, exact: true });
export const standing = (page: Page) => page.locator(".layout-status").last();
export const saved = (page: Page) => page.evaluate(() => localStorage.getItem("pipeline-layout-v1"));
export const inForce = (page: Page, changes = "") => expect(standing(page)).toContainText(`for everyone: ${changes}`);

export async function layoutState(system: System) {
  return (await system.rpc<{ state: { config: object; live: boolean } }>("PipelineService/GetLayout")).state;
}

export const config = async (system: System) => (await layoutState(system)).config;

/** Moves a node up. */
export async function drag(page: Page, id: string) {
  const { x, y } = (await node(page, id).boundingBox())!;
  await page.mouse.move(x + 30, y + 25);
  await page.mouse.down();
  await page.mouse.move(x + 50, y - 40, { steps: 4 });
  await page.mouse.up();
}
