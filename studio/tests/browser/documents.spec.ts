import {
  ask,
  audit,
  button,
  downloaded,
  expect,
  field,
  file,
  open,
  pick,
  region,
  row,
  submit,
  test,
} from "../support/fixtures";

test("dropped files are added, and each failure has its cause", async ({ page, refusals }) => {
  refusals.push(400);
  await open(page, "Documents");
  const dataTransfer = await page.evaluateHandle(() => {
    const dropped = new DataTransfer();
    const files = {
      "parking.txt": "Visitors park in bay nine.",
      "broken.pdf": "no PDF",
      "tool.exe": "MZ",
      "blank.txt": "",
    };
    for (const [name, text] of Object.entries(files)) dropped.items.add(new File([text], name));
    return dropped;
  });
  await page.getByRole("heading", { name: "Documents" }).dispatchEvent("dragover", { dataTransfer });
  await page.getByText("Drop files or folders to add them").dispatchEvent("drop", { dataTransfer });
  await field(page.getByRole("dialog"), "Connection").fill("examples");
  await submit(page, "Upload");
  const uploads = region(page, "Uploads");
  await expect(uploads).toContainText("1 of 4 files done, 3 failed");
  for (const cause of ["is not a PDF", "cannot read .exe", "The file is empty"])
    await expect(uploads).toContainText(cause);

  await button(page, "Metadata of parking.txt").click();
  await field(page, "Keys and values").fill("year = 1999");
  await submit(page, "Save");
  await expect(row(page, "parking.txt")).toContainText("year = 1999");
  await audit(page, "documents");
  for (const name of ["parking.txt", "broken.pdf"]) {
    await button(page, `Delete ${name}`).click();
    await submit(page, "Delete");
    await expect(row(page, name)).toHaveCount(0);
  }
});

test("the search bar has its own top-k, threshold and filter, and shows each score", async ({ page, refusals }) => {
  refusals.push(400);
  await open(page, "Documents");
  const hits = region(page, "Hits").getByRole("listitem");
  async function search(option: string, value: string) {
    await field(page, option).fill(value);
    await page.keyboard.press("Enter");
  }
  await field(page, "Search the documents").fill("limit of liability");
  await button(page, "Options").click();
  await search("Top-k", "2");
  await expect(hits).toHaveCount(2);
  await expect(hits.first().getByRole("term")).toHaveText(["dense", "sparse", "fused", "rerank", "blended"]);
  await audit(page, "search");
  await search("Filter", "year < 1900 AND");
  await expect(page.getByRole("alert")).toContainText("filter");
  await search("Filter", "year == 2025");
  await expect(hits).toHaveCount(2);
  await search("Rerank threshold", "29");
  await expect(region(page, "Hits")).toContainText("Nothing was found");
});

test("a document that is named and filled with HTML is shown as text", async ({ page }) => {
  const name = '<img src=x onerror=alert(1)> "#%2F&?.txt';
  const sentence =
    "The zeppelin fee is <script>alert(2)</script> <b class=injected>ninety</b> guineas <img src=y onerror=alert(3)> a year.";
  const injected = page.locator("main img[src=x], main img[src=y], main script, .injected");
  await open(page, "Documents");
  await pick(page, "Add documents", file(name, sentence));
  await field(page, "Metadata").fill("<i class=injected> = <b class=injected>");
  await field(page.getByRole("dialog"), "Connection").fill("examples");
  await submit(page, "Upload");
  await expect(row(page, name)).toContainText("Ready");
  await expect(injected).toHaveCount(0);

  await open(page, "Chat");
  const exchange = await ask(page, "What is the <b class=injected>zeppelin</b> fee?");
  await expect(exchange).toContainText(sentence);
  await button(exchange, "Source 1").click();
  await expect(region(page, "Source").getByRole("heading")).toHaveText(name);
  await expect(region(page, "Source").locator("mark")).toHaveText(sentence);
  await expect(injected).toHaveCount(0);
  expect((await downloaded(page, button(page, "Download the original"))).text).toBe(sentence);

  await open(page, "Documents");
  await button(page, `Delete ${name}`).click();
  await submit(page, "Delete");
  await page.getByRole("link", { name: "zeppelin" }).click();
  await expect(page.getByRole("article")).toContainText("withheld");
  await expect(page.getByRole("article")).not.toContainText("guineas");
  await button(page, "Delete the conversation").click();
  await submit(page, "Delete");
});

test("a namesake is asked about, a failed replacement keeps the old version, and a document moves", async ({
  page,
  refusals,
}) => {
  refusals.push(409);
  const uploads = region(page, "Uploads");
  await open(page, "Documents");
  for (const text of ["Acme pays in 30 days.", "Globex pays in 60 days."]) {
    await pick(page, "Add documents", file("terms.txt", text));
    await expect(field(page.getByRole("dialog"), "Connection")).toHaveValue("default");
    await submit(page, "Upload");
    await expect(row(page, "terms.txt")).toContainText("Ready");
  }
  await button(uploads, "Keep both").click();
  await expect(row(page, "terms")).toHaveCount(2);

  await pick(page, "Replace terms.txt", file("terms.txt", " \n"));
  await expect(uploads).toContainText("The earlier version is still in use.");
  await button(page, "Move terms.txt").click();
  await field(page, "Move to").selectOption("examples");
  await submit(page, "Move");
  await expect(row(page, "terms").filter({ hasText: "examples" })).toHaveCount(1);

  await field(page, "Search the documents").fill("When does Acme pay?");
  await page.keyboard.press("Enter");
  await expect(region(page, "Hits")).toContainText("Acme pays");
  await button(page, "Delete terms.txt").click();
  await expect(page.getByRole("dialog")).toContainText("No stored answer repeats it.");
  await submit(page, "Delete");
  await expect(page.getByText("Acme pays in")).toHaveCount(0);
  await button(page, "Delete terms (2).txt").click();
  await submit(page, "Delete");
});

test("an admin saves the search bar's options as the global search settings", async ({ page, system }) => {
  const { revision } = await system.rpc<{ revision: number }>("PipelineService/ListPipelines");
  await open(page, "Documents");
  await button(page, "Options").click();
  await field(page, "Top-k").fill("2");
  await button(page, "Save as the global settings…").click();
  await submit(page, "Save for everyone");
  await expect(field(page, "Top-k")).toHaveValue("");
  await field(page, "Search the documents").fill("limit of liability");
  await page.keyboard.press("Enter");
  await expect(region(page, "Hits").getByRole("listitem")).toHaveCount(2);
  await system.rpc("PipelineService/Rollback", { number: revision });
});

test("an editor says that a document is a draft, and takes that back", async ({ page }) => {
  await open(page, "Documents");
  await pick(page, "Add documents", file("outline.txt", "The outline of a deal."));
  await submit(page, "Upload");
  await expect(row(page, "outline.txt")).toContainText("Ready");
  for (const [shown, choice] of [
    ["is linked to no other document", "Is an unsigned draft"],
    ["outline.txt is an unsigned draft.", "Is what its own words say"],
  ] as const) {
    await button(page, "Links of outline.txt").click();
    await expect(page.getByRole("dialog")).toContainText(shown);
    await field(page, "This document").selectOption({ label: choice });
    await audit(page, "links");
    await submit(page, "Save");
  }
  await button(page, "Delete outline.txt").click();
  await submit(page, "Delete");
});
