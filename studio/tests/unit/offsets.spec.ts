import { expect, test } from "@playwright/test";
import fc from "fast-check";
import { locate, unitsIn } from "../../src/source/offsets";

test("an offset in code points finds the same character in a JavaScript string", () => {
  const texts = fc.array(fc.constantFrom("a", "é", "🎉", "𠮷", "\n"));
  const agrees = fc.property(texts, fc.nat(12), (characters, offset) => {
    const text = characters.join("");
    return text.slice(unitsIn(text)(offset)) === characters.slice(offset).join("");
  });
  fc.assert(agrees, { seed: 1 });
});

function found(stored: string, quote: string, drawn: string) {
  const start = stored.lastIndexOf(quote);
  const span = locate(stored, { start, end: start + quote.length }, drawn);
  return span && [span.start, drawn.slice(span.start, span.end)];
}

test("a quote is found on a page whatever its spaces, hyphens and ligatures", () => {
  expect(
    found("1. The final payment is due.", "The final payment is due.", "Page 1 1.The ﬁnal pay-ment isdue. Next"),
  ).toEqual([9, "The ﬁnal pay-ment isdue."]);
});

test("of two equal sentences the quoted one is marked, and one that is not there is not", () => {
  expect(found("Reserved. Reserved.", "Reserved.", "Reserved. Reserved.")).toEqual([10, "Reserved."]);
  expect(found("Rent is due.", "Rent is due.", "")).toBeUndefined();
});
