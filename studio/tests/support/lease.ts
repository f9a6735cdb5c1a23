import type { Browser } from "@playwright/test";

const CLAUSES = {
  Definitions:
    "The Premises are the third floor of Wrenfield House, with the lifts, stairs and lobbies that serve it. The Term is ten years from 1 June 2025. A Working Day is any day on which the banks in London are open, other than a Saturday or a Sunday.",
  Rent: "The Tenant shall pay a yearly rent of £184,000 in four equal instalments, in advance, on the usual quarter days. The rent is reviewed to the open market on the fifth anniversary of the start of the Term, and does not fall on review.",
  "Service charge":
    "The Tenant shall pay a fair share of what the Landlord spends on cleaning, lighting and securing the common parts. The Landlord shall send a certified account of those costs within four months of the end of each year.",
  Repairs:
    "The Tenant shall keep the inside of the Premises in good repair, and shall redecorate them in the last six months of the Term. The Landlord shall maintain the roof, the structure and the lifts.",
  Alterations:
    "The Tenant may put up and take down partitions without consent. Any other alteration needs the Landlord’s written consent, which shall not be unreasonably withheld or delayed.",
  "Break option":
    "The Tenant may end this Lease on 31 May 2030 by giving the Landlord not less than nine months’ written notice, provided that the rent is paid up to date and the Premises are handed back free of occupiers. The Landlord shall then refund any rent paid for a later period.",
  Assignment:
    "The Tenant may assign the whole of the Premises with the Landlord’s consent, and may share them with a company of its own group. It shall not assign or charge a part of them.",
  Insurance:
    "The Landlord shall insure the building for the full cost of rebuilding it. If damage makes the Premises unfit for use, the rent is suspended until they are fit again, for three years at most.",
  "Governing law":
    "This Lease is governed by the law of England and Wales, whose courts alone may settle a dispute about it.",
};

/** A fictional lease as a PDF of two pages, the second of which holds its break option. */
export async function leasePdf(browser: Browser) {
  const clauses = Object.entries(CLAUSES).map(
    ([title, text], index) =>
      `<h3 ${index === 3 ? 'style="break-before: page"' : ""}>${index + 1}. ${title}</h3><p>${text}</p>`,
  );
  const page = await browser.newPage();
  await page.setContent(`<body style="font: 15pt/1.4 serif"><h1>Lease of Wrenfield House</h1>${clauses.join("")}`);
  const pdf = await page.pdf({ format: "A4", margin: { top: "18mm", bottom: "18mm", left: "20mm", right: "20mm" } });
  await page.close();
  return pdf;
}
