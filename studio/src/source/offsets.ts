/** The server counts code points, and JavaScript counts UTF-16 units. Gives the function from the one to the other. */
export function unitsIn(text: string): (codePoints: number) => number {
  const wide = [...text.matchAll(/[\u{10000}-\u{10FFFF}]/gu)].map((match, before) => match.index - before);
  return (codePoints) => codePoints + wide.findLastIndex((at) => at < codePoints) + 1;
}

export interface Span {
  start: number;
  end: number;
}

const LETTER = /[\p{L}\p{N}]/u;

/** A text's letters and digits alone, each with its place. Two readers of a PDF agree on these, and on little else. */
function skeleton(text: string) {
  let letters = "";
  const places: number[] = [];
  let at = 0;
  for (const character of text) {
    for (const letter of character.normalize("NFKD").toLowerCase()) {
      if (LETTER.test(letter)) letters += letter;
      while (places.length < letters.length) places.push(at);
    }
    at += character.length;
  }
  return { letters, places };
}

const ANCHOR = 24;

/** Finds a span of a page's stored text in the text that pdf.js reads from that page. */
export function locate(stored: string, span: Span, drawn: string): Span | undefined {
  const [before, wanted] = [stored.slice(0, span.start), stored.slice(span.start, span.end)].map(
    (text) => skeleton(text).letters,
  ) as [string, string];
  const { letters, places } = skeleton(drawn);
  if (!wanted) return undefined;
  let start = occurrence(letters, wanted, before);
  let end = start + wanted.length;
  if (start < 0) {
    // The two may order a table's cells differently, so its first and last words have to do.
    start = occurrence(letters, wanted.slice(0, ANCHOR), before);
    const tail = letters.indexOf(wanted.slice(-ANCHOR), start);
    end = tail + ANCHOR;
    if (start < 0 || tail < 0 || end - start > 2 * wanted.length) return undefined;
  }
  const closing = /^[.,;:)”"’]*/.exec(drawn.slice(places[end - 1]! + 1))![0];
  return { start: places[start]!, end: places[end - 1]! + 1 + closing.length };
}

/** A page may say the same thing twice: this takes the occurrence that follows those in `before`. */
function occurrence(letters: string, wanted: string, before: string) {
  let found = letters.indexOf(wanted);
  for (let earlier = before.split(wanted).length - 1; earlier > 0 && found >= 0; earlier--) {
    const next = letters.indexOf(wanted, found + wanted.length);
    if (next >= 0) found = next;
  }
  return found;
}
