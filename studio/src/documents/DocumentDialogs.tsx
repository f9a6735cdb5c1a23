import type { MessageInitShape } from "@bufbuild/protobuf";
import { DocumentService, type ChangeDocumentRequestSchema, type Document } from "@v1/documents_pb";
import { useState } from "react";
import { useRpc } from "../api/queries";
import { call } from "../api/transport";
import { finish } from "../api/upload";
import { forgetFinished } from "../chat/store";
import { FormDialog } from "../ui/Dialog";
import { LinesField, SelectField } from "../ui/fields";
import { count } from "../ui/format";
import { Loaded } from "../ui/states";
import { METADATA_HELP, metadataLines, parseMetadata } from "./metadata";

const { changeDocument, deleteDocument } = DocumentService.method;

interface Props {
  document: Document;
  onClose: () => void;
}

async function change(request: MessageInitShape<typeof ChangeDocumentRequestSchema>) {
  for (const jobId of (await call(changeDocument, request)).jobIds) await finish(jobId);
}

export function MetadataDialog({ document, onClose }: Props) {
  const before = metadataLines(document.metadata);
  const [lines, setLines] = useState(before);
  // Only what was changed here is sent, so that another editor's change to another label stays.
  async function save() {
    const kept = parseMetadata(lines);
    await change({
      name: document.name,
      connection: document.connection,
      setLabels: parseMetadata(lines.filter((line) => !before.includes(line))),
      removeLabels: Object.keys(document.metadata).filter((key) => !Object.hasOwn(kept, key)),
    });
  }
  return (
    <FormDialog title="Metadata" submit="Save" act={save} onClose={onClose}>
      <p className="muted">{document.name}</p>
      <LinesField label="Keys and values" help={METADATA_HELP} className="mono" value={lines} onChange={setLines} />
    </FormDialog>
  );
}

export function MoveDialog({
  document: { name, connection },
  connections,
  onClose,
}: Props & { connections: string[] }) {
  const [moveTo, setMoveTo] = useState("");
  const others = connections.filter((each) => each !== connection);
  return (
    <FormDialog
      title="Move this document"
      submit="Move"
      disabled={!moveTo}
      act={() => change({ name, connection, moveTo })}
      onClose={onClose}
    >
      <p className="muted">{name}</p>
      <SelectField
        label="Move to"
        help="The connection decides who may read it. Its flags and their decisions go with it."
        choices={[["", "Choose a connection"], ...others]}
        value={moveTo}
        onChange={setMoveTo}
      />
    </FormDialog>
  );
}

export function DeleteDialog({
  document: { name, connection },
  onDeleted,
  onClose,
}: Props & { onDeleted: () => void }) {
  const preview = useRpc(deleteDocument, { name, connection, dryRun: true }, { staleTime: 0, meta: { lasting: true } });
  async function remove() {
    await call(deleteDocument, { name, connection });
    forgetFinished();
    onDeleted();
  }
  return (
    <FormDialog
      danger
      title="Delete this document?"
      submit="Delete"
      disabled={!preview.data}
      act={remove}
      onClose={onClose}
    >
      <Loaded query={preview}>
        {({ erasedAnswers }) => (
          <p>
            <strong>{name}</strong> is erased for good, with its flags and their decisions.{" "}
            {erasedAnswers
              ? `${count(erasedAnswers, "stored answer")} that could repeat it will be erased too.`
              : "No stored answer repeats it."}
          </p>
        )}
      </Loaded>
    </FormDialog>
  );
}
