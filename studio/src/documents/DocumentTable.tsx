import { DocumentService, State, type Document } from "@v1/documents_pb";
import { ProfileState } from "@v1/profiles_pb";
import { FileText, Tag, Trash2 } from "lucide-react";
import { useState } from "react";
import { useRole } from "../api/queries";
import { call } from "../api/transport";
import { finish } from "../api/upload";
import { forgetFinished } from "../chat/store";
import type { Quote } from "../source/Source";
import { Badge } from "../ui/Badge";
import { IconButton } from "../ui/Button";
import { Confirm, FormDialog } from "../ui/Dialog";
import { LinesField } from "../ui/fields";
import { count, moment, size, spoken } from "../ui/format";
import { Table } from "../ui/layout";
import { metadataLines, parseMetadata } from "./metadata";

export const METADATA_HELP = "One on each line, such as year = 2025. Filters can then name them.";

interface Props {
  documents: Document[];
  onOpen: (quote?: Quote) => void;
}

export function DocumentTable({ documents, onOpen }: Props) {
  const { isEditor } = useRole();
  const [labelling, setLabelling] = useState<Document>();
  async function remove({ name, connection }: Document) {
    await call(DocumentService.method.deleteDocument, { name, connection });
    forgetFinished();
    onOpen(undefined);
  }
  return (
    <>
      <Table
        label="Documents"
        columns={["Name", "Connection", "Metadata", "Status", "Updated", ...(isEditor ? [""] : [])]}
      >
        {documents.map((document) => (
          <tr key={document.id}>
            <th scope="row">
              <div className="document-name">
                <FileText />
                {document.versionId ? (
                  <button
                    type="button"
                    className="link"
                    onClick={() => onOpen({ document: document.name, connection: document.connection })}
                  >
                    {document.name}
                  </button>
                ) : (
                  document.name
                )}
                {document.error ? (
                  <p className="field-error">{document.error}</p>
                ) : (
                  <p className="help muted">{facts(document)}</p>
                )}
              </div>
            </th>
            <td>{document.connection}</td>
            <td>
              <div className="row wrap">
                {metadataLines(document.metadata).map((line) => (
                  <Badge key={line}>{line}</Badge>
                ))}
              </div>
            </td>
            <td>
              <Badge tone={document.state === State.READY ? "good" : document.error ? "danger" : "accent"}>
                {spoken(State[document.state])}
              </Badge>
            </td>
            <td className="nowrap muted small">{moment(document.updatedAt)}</td>
            {isEditor && (
              <td className="actions">
                <IconButton
                  icon={Tag}
                  label={`Metadata of ${document.name}`}
                  disabled={document.state !== State.READY}
                  onClick={() => setLabelling(document)}
                />
                <Confirm
                  title="Delete this document?"
                  submit="Delete"
                  act={() => remove(document)}
                  trigger={(open) => <IconButton icon={Trash2} label={`Delete ${document.name}`} onClick={open} />}
                >
                  <strong>{document.name}</strong> is erased for good, with the stored answers that drew on it.
                </Confirm>
              </td>
            )}
          </tr>
        ))}
      </Table>
      {labelling && <MetadataDialog document={labelling} onClose={() => setLabelling(undefined)} />}
    </>
  );
}

function facts(document: Document) {
  if (document.state !== State.READY) return document.detail;
  const pages = document.pageCount && count(document.pageCount, "page");
  const { profile } = document;
  const waits = profile && profile.state !== ProfileState.COMPLETE && "its profile is being made";
  const parties = profile?.parties.join(" and ");
  return [parties, size(document.size), pages, count(document.chunkCount, "passage"), waits]
    .filter(Boolean)
    .join(" · ");
}

function MetadataDialog({ document, onClose }: { document: Document; onClose: () => void }) {
  const [lines, setLines] = useState(metadataLines(document.metadata));
  async function save() {
    const { name, connection, sha256, size } = document;
    const metadata = parseMetadata(lines);
    const missing = Object.keys(document.metadata).filter((key) => !Object.hasOwn(metadata, key));
    if (missing.length)
      throw new Error(`A key can be changed, but not removed. Give a value for: ${missing.join(", ")}.`);
    const { receipt } = await call(DocumentService.method.offerDocument, {
      header: { name, connection, sha256, size, metadata },
    });
    if (!receipt) throw new Error("The document has been replaced or deleted since. Close this, and look again.");
    await finish(receipt);
  }
  return (
    <FormDialog title="Metadata" submit="Save" act={save} onClose={onClose}>
      <p className="muted">{document.name}</p>
      <LinesField label="Keys and values" help={METADATA_HELP} className="mono" value={lines} onChange={setLines} />
    </FormDialog>
  );
}
