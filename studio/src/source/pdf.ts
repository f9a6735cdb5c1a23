import { getDocument, GlobalWorkerOptions, TextLayer, type PDFDocumentProxy } from "pdfjs-dist/legacy/build/pdf.mjs";
import worker from "pdfjs-dist/legacy/build/pdf.worker.min.mjs?url";
import type { Span } from "./offsets";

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
export async function drawPage(
  pdf: PDFDocumentProxy,
  number: number,
  width: number,
  find: (text: string) => Span | undefined,
) {
  const page = await pdf.getPage(number);
  const viewport = page.getViewport({ scale: width / page.getViewport({ scale: 1 }).width });
  const [canvas, container] = [document.createElement("canvas"), document.createElement("div")];
  const density = Math.max(devicePixelRatio, 2);
  canvas.width = viewport.width * density;
  canvas.height = viewport.height * density;
  container.className = "textLayer";
  container.style.setProperty("--total-scale-factor", String(viewport.scale * viewport.userUnit));
  const layer = new TextLayer({ textContentSource: page.streamTextContent(), container, viewport });
  await Promise.all([
    page.render({ canvas, viewport, transform: [density, 0, 0, density, 0, 0] }).promise,
    layer.render(),
  ]);
  const span = find(layer.textContentItemsStr.join(""));
  if (span) mark(layer.textDivs, span);
  return { elements: [canvas, container], marked: !!span };
}

function mark(items: HTMLElement[], { start, end }: Span) {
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
}
