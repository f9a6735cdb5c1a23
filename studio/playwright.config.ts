import { defineConfig } from "@playwright/test";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const folders = (process.env.PATH ?? "").split(delimiter);
const chromium = ["chromium", "chromium-browser", "google-chrome"]
  .flatMap((name) => folders.map((folder) => join(folder, name)))
  .find(existsSync);

export default defineConfig({
  workers: 1,
  forbidOnly: !!process.env.CI,
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 20_000 },
  projects: [
    { name: "unit", testDir: "tests/unit" },
    {
      name: "browser",
      testDir: "tests/browser",
      use: {
        viewport: { width: 1440, height: 900 },
        locale: "en-GB",
        // Without a GPU, animations take most of the time.
        contextOptions: { reducedMotion: "reduce" },
        actionTimeout: 20_000,
        screenshot: "only-on-failure",
        launchOptions: {
          executablePath: chromium ?? "chromium",
          args: [
            "--disable-gpu",
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
          ],
        },
      },
    },
  ],
});
