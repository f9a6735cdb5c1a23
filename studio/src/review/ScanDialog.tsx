import { AccessService } from "@v1/access_pb";
import { DocumentService } from "@v1/documents_pb";
import { PlaybookService } from "@v1/playbooks_pb";
import { useState } from "react";
import type { Named } from "../api/documents";
import { usePaged, useRpc } from "../api/queries";
import { FormDialog } from "../ui/Dialog";
import { SelectField, TextField } from "../ui/fields";
import { count } from "../ui/format";
import { Loaded, More } from "../ui/states";
import { DEFAULT_PLAYBOOK, REVIEW_CONNECTION, scanFiles, startScans } from "./scanning";

export const usePlaybooks = () => useRpc(PlaybookService.method.listPlaybooks, {});

/** Scans these files, or with none some stored documents. */
export function ScanDialog({ files, onClose }: { files: File[]; onClose: () => void }) {
  const playbooks = usePlaybooks().data?.playbooks.map((each) => each.playbook!) ?? [];
  const connections = useRpc(AccessService.method.listConnections, {}).data?.connections ?? [];
  const [playbook, setPlaybook] = useState(DEFAULT_PLAYBOOK);
  const [party, setParty] = useState("");
  const [chosen, setConnection] = useState<string>();
  const [stored, setStored] = useState<Named[]>([]);
  const forReview = connections.filter(({ review }) => review).map(({ name }) => name);
  const connection =
    chosen ??
    (forReview.length === 1 && !forReview[0]!.startsWith(REVIEW_CONNECTION) ? forReview[0]! : REVIEW_CONNECTION);
  async function start() {
    if (files.length) void scanFiles(files, connection, playbook, party || undefined);
    else await startScans(stored, playbook, party || undefined);
  }
  return (
    <FormDialog
      title={files.length ? `Scan ${count(files.length, "contract")}` : "Scan stored documents"}
      submit="Scan"
      disabled={!files.length && !stored.length}
      act={start}
      onClose={onClose}
    >
      {files.length > 0 && <p className="muted excerpt-lines">{files.map(({ name }) => name).join(", ")}</p>}
      <SelectField
        label="Playbook"
        help={playbooks.find(({ name }) => name === playbook)?.description}
        choices={playbooks.map(({ name }) => name)}
        value={playbook}
        onChange={setPlaybook}
      />
      <TextField
        label="Our side"
        help="A party's name, or what the contracts call it. Left empty, it is the firm's own, if one is set."
        value={party}
        onChange={setParty}
      />
      {files.length ? (
        <SelectField
          label="Keep them in"
          help="No search sees a review connection."
          choices={[...new Set([connection, ...forReview])]}
          value={connection}
          onChange={setConnection}
        />
      ) : (
        <StoredDocuments value={stored} onChange={setStored} />
      )}
    </FormDialog>
  );
}

function StoredDocuments({ value, onChange }: { value: Named[]; onChange: (value: Named[]) => void }) {
  const query = usePaged(DocumentService.method.listDocuments, {}, (page) =>
    page.documents.filter(({ versionId }) => versionId),
  );
  return (
    <fieldset className="field">
      <legend>Documents</legend>
      <Loaded query={query}>
        {(documents) =>
          documents.length ? (
            documents.map(({ id, name, connection }) => {
              const others = value.filter((each) => each.document !== name || each.connection !== connection);
              const ticked = others.length < value.length;
              return (
                <label key={id} className="check">
                  <input
                    type="checkbox"
                    checked={ticked}
                    onChange={() => onChange(ticked ? others : [...value, { document: name, connection }])}
                  />
                  <span className="clip grow">{name}</span>
                  <span className="muted small">{connection}</span>
                </label>
              );
            })
          ) : (
            <p className="muted">There are none that you may read.</p>
          )
        }
      </Loaded>
      <More query={query} />
    </fieldset>
  );
}
