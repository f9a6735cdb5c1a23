import { AccessService } from "@v1/access_pb";
import { DocumentService, State } from "@v1/documents_pb";
import { Files, Upload } from "lucide-react";
import { useState } from "react";
import { usePaged, useRole, useRpc, useStatus } from "../api/queries";
import { SourcePanel, type Quote } from "../source/Source";
import { Button } from "../ui/Button";
import { FormDialog } from "../ui/Dialog";
import { LinesField, Select, TextField } from "../ui/fields";
import { DropArea, FilePicker } from "../ui/files";
import { count } from "../ui/format";
import { PageHeader } from "../ui/layout";
import { Empty, Loaded, More } from "../ui/states";
import { DocumentTable } from "./DocumentTable";
import { METADATA_HELP, parseMetadata } from "./metadata";
import { SearchBar } from "./SearchBar";
import { TaskList } from "./TaskList";
import { uploads } from "./uploads";

// Other people's uploads may overtake a load of more files than this.
const BULK = 20;

export default function DocumentsView() {
  const { isEditor } = useRole();
  const [connection, setConnection] = useState("");
  const [picked, setPicked] = useState<File[]>([]);
  const [quote, setQuote] = useState<Quote>();
  // A search's hits quote documents, so they go when one is deleted.
  const [deletions, setDeletions] = useState(0);
  function onDeleted() {
    setQuote(undefined);
    setDeletions(deletions + 1);
  }
  const status = useStatus().data;
  const connections = useRpc(AccessService.method.listConnections, {}).data?.connections ?? [];
  const names = connections.map(({ name }) => name);
  const searched = connections.filter(({ review }) => !review).map(({ name }) => name);
  const documents = usePaged(
    DocumentService.method.listDocuments,
    { connection },
    (page) => page.documents,
    ({ state }) => state < State.READY,
  );
  return (
    <DropArea className="page" label="Drop files or folders to add them" disabled={!isEditor} onFiles={setPicked}>
      <PageHeader
        title="Documents"
        lead={
          status
            ? `${count(status.documents, "document")} in ${count(status.chunks, "passage")} can be searched.`
            : "Counting…"
        }
      >
        <Select
          label="Connection"
          choices={[["", "All connections"], ...names]}
          value={connection}
          onChange={setConnection}
        />
        {isEditor && (
          <FilePicker multiple onFiles={setPicked}>
            {(open) => (
              <Button tone="primary" icon={Upload} onClick={open}>
                Add documents
              </Button>
            )}
          </FilePicker>
        )}
      </PageHeader>
      <div className="page-body stack">
        <SearchBar key={deletions} connection={connection} onOpen={setQuote} />
        <TaskList label="Uploads" of={uploads} />
        <Loaded query={documents}>
          {(found) =>
            found.length ? (
              <DocumentTable documents={found} connections={names} onOpen={setQuote} onDeleted={onDeleted} />
            ) : (
              <Empty icon={Files} title="No documents yet">
                {isEditor
                  ? "Drop files or whole folders anywhere on this page."
                  : "Those that an editor adds, and that you may read, appear here."}
              </Empty>
            )
          }
        </Loaded>
        <More query={documents} />
      </div>
      {picked.length > 0 && (
        <UploadDialog files={picked} connections={searched} usual={connection} onClose={() => setPicked([])} />
      )}
      <SourcePanel over quote={quote} onClose={() => setQuote(undefined)} />
    </DropArea>
  );
}

interface UploadProps {
  files: File[];
  connections: string[];
  usual: string;
  onClose: () => void;
}

/** The connection decides who may read a document, so nothing is sent until it has been seen. */
function UploadDialog({ files, connections, usual, onClose }: UploadProps) {
  const { isAdmin } = useRole();
  const [typed, setConnection] = useState<string>();
  // Only an admin's upload can make "default". With no safe guess, the field starts empty.
  const likely =
    isAdmin || connections.includes("default") ? "default" : connections.length === 1 ? connections[0]! : "";
  const connection = typed ?? (usual || likely);
  const [lines, setLines] = useState<string[]>([]);
  function start() {
    const header = { connection: connection.trim(), metadata: parseMetadata(lines), bulk: files.length > BULK };
    files.forEach((file) => void uploads.upload(file, header));
    return Promise.resolve();
  }
  return (
    <FormDialog title={`Add ${count(files.length, "document")}`} submit="Upload" act={start} onClose={onClose}>
      <p className="muted excerpt-lines">{files.map(({ name }) => name).join(", ")}</p>
      <TextField
        label="Connection"
        required
        list="connections"
        value={connection}
        onChange={setConnection}
        help={`It decides who may read them.${isAdmin ? " A new name makes a new connection." : ""}`}
      />
      <datalist id="connections">
        {connections.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <LinesField
        label="Metadata"
        help={METADATA_HELP}
        placeholder="Optional"
        className="mono"
        value={lines}
        onChange={setLines}
      />
    </FormDialog>
  );
}
