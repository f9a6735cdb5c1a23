import {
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
import { BIBTEX } from "../support/papers";

const TOPIC = "Language models for contract review";

test("a report is made from a file, read, traced to a sentence, downloaded and deleted", async ({ page }) => {
  await open(page, "Research");
  await field(page, "Topic").fill(TOPIC);
  await pick(page, "Add reference files", file("papers.bib", BIBTEX));
  await expect(page.getByText("No outside provider is asked.")).toBeVisible();
  await button(page, "Start the research").click();
  await expect(region(page, "Stages").getByRole("img", { name: "Done" })).toHaveCount(11);
  await expect(row(page, TOPIC)).toBeVisible();
  await audit(page, "research");

  await page.getByRole("link", { name: "Read the report" }).click();
  await expect(region(page, "Scope and search")).toContainText(/Duplicates1/);
  await expect(region(page, "References")).not.toContainText("alpine");
  await expect(page.locator(".injected")).toHaveCount(0);
  const statement = region(page, "Summary").getByRole("listitem").first();
  await statement.getByRole("button").first().click();
  await expect(statement).toContainText((await region(page, "Paper").locator("mark").textContent())!);
  await audit(page, "report");
  await field(page, "Format").selectOption("BibTeX");
  expect((await downloaded(page, button(page, "Download"))).text).toContain("Do language models speed up");

  await button(page, "All reports").click();
  await button(page, `Delete ${TOPIC}`).click();
  await submit(page, "Delete");
  await expect(page.getByText("No reports yet")).toBeVisible();
});

const TRIALS = [
  [420, "Zorvatide reduced migraine days compared with placebo. Zorvatide is effective for preventing migraine."],
  [2900, "Migraine days were similar in the two groups. Zorvatide was not superior to placebo."],
  [36, "Zorvatide reduced migraine days by half. We conclude that zorvatide prevents migraine."],
].map(([size, result], index) => ({
  title: `Zorvatide for migraine in ${["Lisbon", "Tartu", "Cork"][index]}`,
  abstract: `We randomly assigned ${size} adults with migraine to zorvatide or placebo. ${result}`,
}));
const BREAD = { title: "Sourdough and its crust", abstract: "We baked 40 loaves. Steam made the crust thinner." };

test("a question's evidence is sorted and exported, and the report is built again from other papers", async ({
  page,
}) => {
  await open(page, "Research");
  await field(page, "Topic").fill("Does zorvatide prevent migraine?");
  await pick(page, "Add reference files", file("trials.json", JSON.stringify([...TRIALS, BREAD])));
  await button(page, "Start the research").click();
  await page.getByRole("link", { name: "Read the report" }).click();
  await expect(region(page, "Summary")).toContainText("For: 2 (2 randomised trials). Against: 1");
  await expect(region(page, "Disagreements")).toContainText("not superior to placebo");
  const sizes = region(page, "Evidence").locator("td.size");
  await expect(sizes).toHaveText(["2,900 adults", "420 adults", "36 adults"]);
  await button(page, "Size").click();
  await page.getByRole("button", { name: /^Size/ }).click();
  await expect(sizes).toHaveText(["36 adults", "420 adults", "2,900 adults"]);
  await audit(page, "evidence");
  await button(page, "36 adults").click();
  await expect(region(page, "Paper").locator("mark")).toContainText("We randomly assigned 36 adults");
  await field(page, "Format").selectOption("Evidence table (XLSX)");
  expect((await downloaded(page, button(page, "Download"))).text).toMatch(/^PK/);

  await page.getByText("What was excluded, and why").click();
  await page.getByLabel("Include Sourdough and its crust").check();
  await page.getByLabel("Exclude Zorvatide for migraine in Cork").check();
  await audit(page, "report-choices");
  await button(page, "Build again with 2 changes").click();
  await page.getByRole("link", { name: "Read the report" }).click();
  await expect(region(page, "References")).toContainText("Sourdough");
  await expect(region(page, "References")).not.toContainText("Cork");
});
