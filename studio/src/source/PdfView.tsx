import { ChevronLeft, ChevronRight, ZoomIn, ZoomOut } from "lucide-react";
import type { PDFDocumentProxy } from "pdfjs-dist";
import { useEffect, useRef, useState } from "react";
import { readOriginal, type Named, type Read } from "../api/documents";
import { IconButton } from "../ui/Button";
import { Callout, Failure, Loading } from "../ui/states";
import { locate, unitsIn, type Span } from "./offsets";
import { drawPage, openPdf } from "./pdf";

const ZOOMS = [1, 1.4, 2];
const MARGINS = 40;

interface Props {
  named: Named;
  read: Read;
  span?: Span;
}

export default function PdfView({ named: { document, connection }, read, span }: Props) {
  const [opened, setOpened] = useState<PDFDocumentProxy | Error>();
  useEffect(() => {
    const closing = new AbortController();
    readOriginal({ document, connection }, closing.signal)
      .then((file) => openPdf(file, closing.signal))
      .then(setOpened, (error: Error) => closing.signal.aborted || setOpened(error));
    return () => closing.abort();
  }, [document, connection]);
  if (opened instanceof Error) return <Failure error={opened} />;
  if (!opened) return <Loading label="Opening the PDF" />;
  return (
    <Pages key={`${span?.start}-${span?.end}`} pdf={opened} read={read} start={span?.start ?? 0} end={span?.end ?? 0} />
  );
}

function Pages({ pdf, read, start, end }: Span & { pdf: PDFDocumentProxy; read: Read }) {
  const [number, setNumber] = useState((end && read.pages.find((page) => start < page.end)?.number) || 1);
  const [zoom, setZoom] = useState(0);
  const [trouble, setTrouble] = useState("");
  const sheet = useRef<HTMLDivElement>(null);

  useEffect(() => {
    let wanted = true;
    const target = sheet.current!;
    const page = read.pages[number - 1] ?? { start: 0, end: 0 };
    const quoted = start < page.end && end > page.start;
    const units = unitsIn(read.text);
    const stored = read.text.slice(units(page.start), units(page.end));
    const within = { start: Math.max(units(start) - units(page.start), 0), end: units(end) - units(page.start) };
    const width = (target.parentElement!.offsetWidth - MARGINS) * ZOOMS[zoom]!;
    drawPage(pdf, number, width, (drawn) => (quoted ? locate(stored, within, drawn) : undefined)).then(
      ({ elements, marked }) => {
        if (!wanted) return;
        target.style.width = `${width}px`;
        target.replaceChildren(...elements);
        (target.querySelector("mark") ?? target).scrollIntoView({ block: marked ? "center" : "start" });
        setTrouble(
          quoted && !marked ? "The quote is on this page, but cannot be marked on it. The text view shows it." : "",
        );
      },
      (error: Error) => wanted && setTrouble(`This page cannot be drawn. ${error.message}`),
    );
    return () => void (wanted = false);
  }, [pdf, read, number, zoom, start, end]);

  return (
    <>
      <div className="pdf-tools row">
        <IconButton
          icon={ChevronLeft}
          label="Previous page"
          disabled={number === 1}
          onClick={() => setNumber(number - 1)}
        />
        <span className="nowrap small">
          Page {number} of {pdf.numPages}
        </span>
        <IconButton
          icon={ChevronRight}
          label="Next page"
          disabled={number === pdf.numPages}
          onClick={() => setNumber(number + 1)}
        />
        <span className="grow" />
        <IconButton icon={ZoomOut} label="Zoom out" disabled={!zoom} onClick={() => setZoom(zoom - 1)} />
        <IconButton
          icon={ZoomIn}
          label="Zoom in"
          disabled={zoom === ZOOMS.length - 1}
          onClick={() => setZoom(zoom + 1)}
        />
      </div>
      {trouble && <Callout tone="warning">{trouble}</Callout>}
      <div className="pdf-desk" role="document" aria-label={`Page ${number}`} tabIndex={0}>
        <div ref={sheet} className="pdf-sheet" />
      </div>
    </>
  );
}
