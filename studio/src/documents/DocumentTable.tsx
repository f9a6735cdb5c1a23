import { State, type Document } from "@v1/documents_pb";
import { ProfileState } from "@v1/profiles_pb";
import { FileText, FileUp, FolderInput, Link2, Tag, Trash2 } from "lucide-react";
import { useState } from "react";
import { useRole } from "../api/queries";
import { inStudioWords } from "../api/wording";
import type { Quote } from "../source/Source";
import { Badge } from "../ui/Badge";
import { IconButton } from "../ui/Button";
import { FilePicker } from "../ui/files";
import { count, moment, size, spoken } from "../ui/format";
import { Table } from "../ui/layout";
import { DeleteDialog, MetadataDialog, MoveDialog } from "./DocumentDialogs";
import { LinkDialog } from "./LinkDialog";
import { metadataLines } from "./metadata";
import { uploads } from "./uploads";

interface Props {
  documents: Document[];
  /** Where a document may be moved to. */
  connections: string[];
  onOpen: (quote: Quote) => void;
  onDeleted: () => void;
}

export function DocumentTable({ documents, connections, onOpen, onDeleted }: Props) {
  const { isEditor } = useRole();
  const [labelling, setLabelling] = useState<Document>();
  const [moving, setMoving] = useState<Document>();
  const [linking, setLinking] = useState<Document>();
  const [deleting, setDeleting] = useState<Document>();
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
                  <p className="field-error">
                    {inStudioWords(document.error)}
                    {document.versionId && " The earlier version is still in use."}
                  </p>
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
                <FilePicker
                  onFiles={([file]) =>
                    file && void uploads.upload(file, { connection: document.connection, replaces: document.name })
                  }
                >
                  {(open) => <IconButton icon={FileUp} label={`Replace ${document.name}`} onClick={open} />}
                </FilePicker>
                <IconButton
                  icon={FolderInput}
                  label={`Move ${document.name}`}
                  disabled={connections.length < 2}
                  onClick={() => setMoving(document)}
                />
                <IconButton icon={Link2} label={`Links of ${document.name}`} onClick={() => setLinking(document)} />
                <IconButton icon={Trash2} label={`Delete ${document.name}`} onClick={() => setDeleting(document)} />
              </td>
            )}
          </tr>
        ))}
      </Table>
      {labelling && <MetadataDialog document={labelling} onClose={() => setLabelling(undefined)} />}
      {moving && <MoveDialog document={moving} connections={connections} onClose={() => setMoving(undefined)} />}
      {linking && <LinkDialog document={linking} onClose={() => setLinking(undefined)} />}
      {deleting && <DeleteDialog document={deleting} onDeleted={onDeleted} onClose={() => setDeleting(undefined)} />}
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
