import { Download, X } from "lucide-react";
import { lazy, Suspense, useMemo, useState, type ReactNode } from "react";
import { isAttachment, readOriginal, useDocument, type Named, type Read } from "../api/documents";
import { useAction } from "../api/queries";
import { IconButton } from "../ui/Button";
import { download } from "../ui/files";
import { useVisit } from "../ui/focus";
import { place } from "../ui/format";
import { Callout, Loaded, Loading } from "../ui/states";
import { Segments } from "../ui/Tabs";
import { MarkedText } from "./MarkedText";
import { unitsIn } from "./offsets";
import "./source.css";

const PdfView = lazy(() => import("./PdfView"));
const FORMS = [
  ["page", "Page"],
  ["text", "Text"],
] as const;

/** A document, and perhaps some words in it. */
export interface Quote extends Named {
  quote?: string;
  start?: number;
  end?: number;
  page?: number;
  section?: string;
}

/** Shows a document with the quote highlighted, on the page itself for a PDF. */
export function Source({ quote, before, after }: { quote: Quote; before?: ReactNode; after?: ReactNode }) {
  const query = useDocument(quote);
  const [form, setForm] = useState<"page" | "text">("page");
  const panel = useVisit<HTMLElement>(quote);
  const isPdf = /\.pdf$/i.test(quote.document);
  const save = useAction(async () => download(quote.document.split("/").pop()!, await readOriginal(quote)));
  return (
    <section ref={panel} className="source" aria-label="Source" tabIndex={-1}>
      <div className="panel-header">
        {before}
        <div className="grow">
          <h2 className="clip" title={quote.document}>
            {quote.document}
          </h2>
          <p className="clip muted small">{place(quote) || (isAttachment(quote) ? "Attachment" : quote.connection)}</p>
        </div>
        {isPdf && <Segments label="Show as" tabs={FORMS} value={form} onChange={setForm} />}
        <IconButton icon={Download} label="Download the original" busy={save.isPending} onClick={() => save.mutate()} />
        {after}
      </div>
      <Loaded query={query}>
        {(read) => (
          <Content key={read.document.versionId} read={read} quote={quote} asPage={isPdf && form === "page"} />
        )}
      </Loaded>
    </section>
  );
}

function Content({ read, quote, asPage }: { read: Read; quote: Quote; asPage: boolean }) {
  const marks = useMemo(() => {
    const { start = 0, end = 0 } = quote;
    const units = unitsIn(read.text);
    return end && read.text.slice(units(start), units(end)) === quote.quote
      ? [{ id: `${start}-${end}`, start, end }]
      : [];
  }, [read, quote]);
  return (
    <>
      {quote.quote && !marks.length && (
        <Callout tone="warning">The document has been replaced since. It said: “{quote.quote}”</Callout>
      )}
      {asPage ? (
        <Suspense fallback={<Loading label="Opening the PDF" />}>
          <PdfView named={quote} read={read} span={marks[0]} />
        </Suspense>
      ) : (
        <MarkedText text={read.text} marks={marks} current={marks[0]?.id} />
      )}
    </>
  );
}

/** A source beside a view. */
export function SourcePanel({ quote, onClose, over }: { quote?: Quote; onClose: () => void; over?: boolean }) {
  if (!quote) return null;
  return (
    <div className={`panel ${over ? "over" : "beside"}`} onKeyDown={(event) => event.key === "Escape" && onClose()}>
      <Source quote={quote} after={<IconButton icon={X} label="Close the source" onClick={onClose} />} />
    </div>
  );
}
