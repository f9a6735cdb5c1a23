import { startChatServer } from "../support/chatServer";
import { ask, audit, test as base, button, expect, field, open } from "../support/fixtures";
import { EXAMPLES, NOTICE, startSystem } from "../support/system";

/** A system that starts empty, with a scripted LLM. */
const test = base.extend<object, { llm: Awaited<ReturnType<typeof startChatServer>> }>({
  llm: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const llm = await startChatServer();
      await use(llm);
      llm.stop();
    },
    { scope: "worker" },
  ],
  system: async ({ llm }, use) => {
    const system = await startSystem({ CITEBUS_LLM__BASE_URL: llm.url, CITEBUS_LLM__MODEL: "scripted" });
    await use(system);
    await system.stop();
  },
});

test("each view says when it is empty, when it is loading, and why it failed", async ({ page, refusals }) => {
  refusals.push(503);
  await expect(page.getByText("There are no documents that you may read yet.")).toBeVisible();
  const views = [
    ["Documents", "ListDocuments", "No documents yet"],
    ["Review", "ListScans", "No contracts have been scanned"],
    ["Research", "ListReports", "No reports yet"],
    ["Pipelines", "ListNodeTypes", "Add a tool"],
    ["Admin", "ListRevisions", "The first start."],
  ] as const;
  for (const [view, rpc, text] of views) {
    const loading = page.getByRole("main").getByText("Loading…").first();
    await page.route(
      `**/${rpc}`,
      async (route) => {
        await expect(loading).toBeVisible();
        await route.fulfill({ status: 503, body: "A proxy's page" });
      },
      { times: 1 },
    );
    await open(page, view);
    await expect(page.getByRole("alert")).toContainText("The gateway cannot be reached.");
    if (view === "Documents") await audit(page, "failure");
    await button(page, "Try again").click();
    await expect(page.getByText(text)).toBeVisible();
    if (text.startsWith("No ")) await audit(page, `${view.toLowerCase()}-empty`);
  }
});

test("an LLM's words stream in as text, and Stop hangs up on it", async ({ page, system, llm }) => {
  await system.cli("ingest", EXAMPLES);
  llm.state.script = [
    "Either party may terminate on ninety (90) days' written notice [1].",
    " <b>Unicorns</b> pay 7 coins [1].",
  ];
  const exchange = await ask(page, NOTICE);
  await expect(button(exchange, "Source 1")).toBeVisible();
  await expect(exchange).toContainText(/<b>Unicorns<\/b> pay 7 coins.*Unsupported/);

  llm.state.script = [
    "## Notice\n\n1. **Either party** may terminate on ninety (90) days' written notice [1].\n",
    "2. See ![a chart](http://127.0.0.1:1/a.png) or [the site](http://127.0.0.1:1/) <i>now</i>.",
  ];
  const formatted = (await ask(page, NOTICE)).locator(".answer");
  await expect(formatted.locator("ol li strong")).toHaveText("Either party");
  await expect(button(formatted.locator("ol"), "Source 1")).toBeVisible();
  await expect(formatted).toContainText("![a chart](http://127.0.0.1:1/a.png)");
  await expect(formatted.locator("a, img, i")).toHaveCount(0);

  Object.assign(llm.state, { script: ["The first words are ", "here "], hangs: true });
  await field(page, "Question").fill("And for breach?");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("article").last()).toContainText("The first words are");
  expect(llm.state.asked).toContain(NOTICE);
  await audit(page, "chat-streaming");
  await button(page, "Stop").click();
  await expect(page.getByText("Stopped.")).toBeVisible();
  await expect.poll(() => llm.state.hungUp).toBe(true);
  await page.reload();
  await expect(page.getByText("Stopped.")).toBeVisible();
});
