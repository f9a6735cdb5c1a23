import { ask, audit, button, expect, field, file, open, pick, region, row, submit, test } from "../support/fixtures";
import { leasePdf } from "../support/lease";
import { NOTICE } from "../support/system";

test("a PDF is uploaded, asked about, and its citation is marked on the page", async ({ page, browser }) => {
  await open(page, "Documents");
  await pick(page, "Add documents", file("Wrenfield House lease.pdf", await leasePdf(browser)));
  await field(page, "Metadata").fill("kind = lease\nyear = 2025");
  await audit(page, "upload");
  await field(page.getByRole("dialog"), "Connection").fill("examples");
  await submit(page, "Upload");
  await expect(row(page, "Wrenfield")).toContainText("Ready");

  await open(page, "Chat");
  await audit(page, "chat-empty");
  await ask(page, NOTICE);
  const exchange = await ask(page, "How much notice must the tenant give to end the Wrenfield lease?");
  await expect(exchange).toContainText("nine months");
  await button(exchange, "Source 1").click();
  const marks = page.getByRole("document", { name: "Page 2" }).locator("mark");
  await expect(marks.first()).toBeInViewport();
  const quote = await button(exchange, "Source 1").getAttribute("title");
  expect((await marks.allTextContents()).join("").replaceAll(" ", "")).toBe(quote!.replaceAll(/\s/g, ""));
  await audit(page, "chat");

  await button(page, "Text").click();
  await expect(region(page, "Source").locator("mark")).toHaveText(quote!);
  await button(page, "All sources").click();
  await page.getByText("Trace", { exact: true }).click();
  await audit(page, "chat-sources");
});

test("a conversation survives a reload, with its citations and evidence, until it is deleted", async ({ page }) => {
  await expect(field(page, "Pipeline")).toContainText("follow-up · +1 LLM call");
  await ask(page, "What is the hotel limit in London?");
  await page.reload();
  await button(page, "Source 1").click();
  await expect(region(page, "Source").locator("mark")).toContainText("London");
  await page.keyboard.press("Escape");
  await expect(button(page, "Source 1")).toBeFocused();
  await button(page, "Evidence").click();
  await expect(page.getByRole("list", { name: "Passages" })).toContainText("travel-and-expenses-policy.md");
  await button(page, "Delete the conversation").click();
  await submit(page, "Delete");
  await expect(page.getByRole("link", { name: "What is the hotel limit in London?" })).toHaveCount(0);
});

test("an attachment is answered from and opened, and a citation's place holds after emoji", async ({ page }) => {
  await pick(
    page,
    "Attach files",
    file("offer.txt", "🎉🎉🎉 Offer\n\nWe are pleased to write.\n\nThis offer lapses on 12 August 2031."),
  );
  await ask(page, "When does this offer lapse?");
  const exchange = await ask(page, "When does the offer lapse?");
  await button(exchange, "Source 1").click();
  await expect(region(page, "Source").locator("mark")).toHaveText("This offer lapses on 12 August 2031.");
});

test("a failed attachment is not shown as attached, and loses neither the good file nor the question", async ({
  page,
  refusals,
}) => {
  refusals.push(400);
  await pick(page, "Attach files", file("tool.exe", "MZ"), file("offer.txt", "This offer lapses on 12 August 2031."));
  await field(page, "Question").fill("When does this offer lapse?");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("tool.exe could not be attached");
  await expect(page.getByRole("article")).toHaveCount(0);
  await expect(field(page, "Question")).toHaveValue("When does this offer lapse?");
  await expect(await ask(page, "When does this offer lapse?")).toContainText("12 August 2031");
  await expect(page.getByRole("article")).not.toContainText("tool.exe");
});

test("an unsent file stays in its conversation, titles are legible on a phone, and Back shows no deleted one", async ({
  page,
  refusals,
}) => {
  refusals.push(404);
  const question = "How long are CCTV recordings kept at the depot?";
  await ask(page, question);
  await pick(page, "Attach files", file("unsent.txt", "Not yet."));
  await button(page, "New conversation").click();
  await expect(page.getByText("unsent.txt")).toHaveCount(0);
  await page.getByRole("link", { name: question }).click();
  await expect(page.getByText("unsent.txt")).toBeVisible();

  await page.setViewportSize({ width: 375, height: 700 });
  expect((await page.getByRole("link", { name: question }).boundingBox())!.width).toBeGreaterThan(100);
  await page.setViewportSize({ width: 1440, height: 900 });
  await button(page, "Delete the conversation").click();
  await submit(page, "Delete");
  await page.goBack();
  await expect(page.getByRole("main")).toContainText(/no (such )?conversation/i);
  await expect(page.getByRole("article")).toHaveCount(0);
});

test("the chip shows what a conversation is about, and can be cleared and set", async ({ page }) => {
  const chip = page.getByRole("group", { name: "Subject" });
  await expect(chip).toHaveText("About all documents");
  await ask(page, NOTICE);
  await expect(chip).toHaveText("About harbourline-services-agreement.md");
  await expect(await ask(page, "Which law applies?")).toContainText("England and Wales");
  await page.reload();
  await expect(chip).toHaveText("About harbourline-services-agreement.md");
  await audit(page, "chat-focus");

  await button(chip, /^About/).click();
  await field(page, "Name, title or party").fill("quillfeather");
  await audit(page, "chat-focus-choice");
  await button(page.getByRole("dialog"), /^quillfeather-nda/).click();
  await expect(await ask(page, "Which law applies?")).toContainText("Delaware");

  await button(chip, "Ask about all documents").click();
  const exchange = await ask(page, "How long are CCTV recordings kept?");
  await expect(exchange.locator(".answer strong")).toHaveText("thirty days");
  await expect(chip).toHaveText("About all documents");
});
