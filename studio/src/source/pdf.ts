import { getDocument, GlobalWorkerOptions, TextLayer, type PDFDocumentProxy } from "pdfjs-dist/legacy/build/pdf.mjs";
import worker from "pdfjs-dist/legacy/build/pdf.worker.min.mjs?url";
import type { Span } from "./offsets";

type Find = (text: string) => Span | undefined;

GlobalWorkerOptions.workerSrc = worker;
const asset = (folder: string) => new URL(`assets/${folder}/`, document.baseURI).href;

export async function openPdf(file: Blob, signal: AbortSignal): Promise<PDFDocumentProxy> {
  const data = await file.arrayBuffer();
  signal.throwIfAborted();
  const task = getDocument({
    data,
    cMapUrl: asset("cmaps"),
    iccUrl: asset("iccs"),
    standardFontDataUrl: asset("standard_fonts"),
    wasmUrl: asset("wasm"),
    verbosity: 0,
  });
  signal.addEventListener("abort", () => void task.destroy());
  return task.promise;
}

/** Draws a page, with its text over it to be selected. `find` says which span of that text to mark. */
export async function drawPage(pdf: PDFDocumentProxy, number: number, width: number, find: Find) {
  const page = await pdf.getPage(number);
  const viewport = page.getViewport({ scale: width / page.getViewport({ scale: 1 }).width });
  const [canvas, container] = [document.createElement("canvas"), document.createElement("div")];
  const density = Math.max(devicePixelRatio, 2);
  canvas.width = viewport.width * density;
  canvas.height = viewport.height * density;
  container.className = "textLayer";
  container.style.setProperty("--total-scale-factor", String(viewport.scale * viewport.userUnit));
  const content = await page.getTextContent();
  const layer = new TextLayer({ textContentSource: content, container, viewport });
  await Promise.all([
    page.render({ canvas, viewport, transform: [density, 0, 0, density, 0, 0] }).promise,
    layer.render(),
  ]);
  const runs = content.items
    .filter((item) => "str" in item)
    .map(({ transform }, index) => {
      const [x, y] = viewport.convertToViewportPoint(transform[4] as number, transform[5] as number) as [
        number,
        number,
      ];
      return { element: layer.textDivs[index]!, x, line: Math.round(y / viewport.scale / 2) };
    });
  // A file may draw a table column by column, while its stored text has rows.
  const orders = [runs, runs.toSorted((a, b) => a.line - b.line || a.x - b.x)];
  const marked = orders.some((order) =>
    mark(
      order.map(({ element }) => element),
      find,
    ),
  );
  return { elements: [canvas, container], marked };
}

function mark(items: HTMLElement[], find: Find) {
  const span = find(items.map((item) => item.textContent).join(""));
  if (!span) return false;
  const { start, end } = span;
  let at = 0;
  for (const item of items) {
    const text = item.textContent;
    const [from, to] = [Math.max(start - at, 0), Math.min(end - at, text.length)];
    at += text.length;
    if (from >= to) continue;
    const marked = document.createElement("mark");
    marked.textContent = text.slice(from, to);
    item.replaceChildren(text.slice(0, from), marked, text.slice(to));
  }
  return true;
}
