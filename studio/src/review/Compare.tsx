import { ChangeKind, type ClauseChange } from "@v1/comparison_pb";
import { DocumentService, type Document } from "@v1/documents_pb";
import { ScanService } from "@v1/scan_pb";
import { Equal, FileDiff } from "lucide-react";
import { Fragment, useState } from "react";
import { usePaged, useRpc } from "../api/queries";
import type { Quote } from "../source/Source";
import { Badge, type Tone } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Select, type Choice } from "../ui/fields";
import { count, place, spoken } from "../ui/format";
import { Empty, Loaded, More, Warnings } from "../ui/states";

const TONES: Partial<Record<ChangeKind, Tone>> = {
  [ChangeKind.ADDED]: "good",
  [ChangeKind.REMOVED]: "danger",
  [ChangeKind.CHANGED]: "warning",
};

/** What changed between two versions, clause by clause. */
export function Compare({ onOpen }: { onOpen: (quote: Quote) => void }) {
  const listed = usePaged(DocumentService.method.listDocuments, {}, (page) =>
    page.documents.filter(({ versionId }) => versionId),
  );
  const documents = listed.data ?? [];
  const [oldId, setOldId] = useState("");
  const [newId, setNewId] = useState("");
  const [earlier, later] = [oldId, newId].map((wanted) => documents.find(({ id }) => id === wanted));
  const choices = documents.map(({ id, name, connection }): Choice => [id, `${name} (${connection})`]);
  return (
    <>
      <div className="row wrap">
        <Select
          label="Earlier version"
          choices={[["", "Earlier version"], ...choices]}
          value={oldId}
          onChange={setOldId}
        />
        <Select label="Later version" choices={[["", "Later version"], ...choices]} value={newId} onChange={setNewId} />
        <More query={listed} />
      </div>
      {earlier && later ? (
        <Changes earlier={earlier} later={later} onOpen={onOpen} />
      ) : (
        <Empty icon={FileDiff} title="Choose two versions">
          Each must be stored as a document of its own. When a new draft has the name of the last one, keep both.
        </Empty>
      )}
    </>
  );
}

function Changes({ earlier, later, onOpen }: { earlier: Document; later: Document; onOpen: (quote: Quote) => void }) {
  const addressOf = ({ name, connection }: Document) => ({ name, connection });
  const query = useRpc(ScanService.method.compareDocuments, { old: addressOf(earlier), new: addressOf(later) });
  function show(change: ClauseChange) {
    const [clause, { name, connection }] = change.new ? [change.new, later] : [change.old!, earlier];
    onOpen({ ...clause, quote: clause.text, document: name, connection });
  }
  return (
    <Loaded query={query}>
      {({ changes, unchanged, warnings }) => (
        <>
          <Warnings warnings={warnings} />
          {changes.length ? (
            <p className="muted">
              {count(changes.length, "change")}, and {count(unchanged, "paragraph")} unchanged.
            </p>
          ) : (
            <Empty icon={Equal} title="No clause differs">
              Formatting and the numbers of clauses are not compared.
            </Empty>
          )}
          <ul className="stack tight" aria-label="Changes">
            {changes.map((change, index) => (
              <li key={index} className="card passage">
                <div className="row">
                  <Badge tone={TONES[change.kind]}>{spoken(ChangeKind[change.kind])}</Badge>
                  <span className="clip grow muted small">{place(change.new ?? change.old!)}</span>
                  <Button className="compact" onClick={() => show(change)}>
                    Show
                  </Button>
                </div>
                <p className="prose change-words">
                  {change.stretches.map(({ kept, removed, added }, at) => (
                    <Fragment key={at}>
                      {kept}
                      {removed && <del>{removed}</del>} {added && <ins>{added}</ins>}{" "}
                    </Fragment>
                  ))}
                </p>
              </li>
            ))}
          </ul>
        </>
      )}
    </Loaded>
  );
}
