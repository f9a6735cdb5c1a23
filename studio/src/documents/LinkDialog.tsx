import { DocumentService, type Document } from "@v1/documents_pb";
import { Relation } from "@v1/links_pb";
import { useState } from "react";
import { call } from "../api/transport";
import { useRpc } from "../api/queries";
import { FormDialog } from "../ui/Dialog";
import { SelectField, TextField } from "../ui/fields";
import { Loaded } from "../ui/states";
import { described } from "./links";

const { listLinks, setLink } = DocumentService.method;
const CHOICES: [Relation, string][] = [
  [Relation.UNSPECIFIED, "Is what its own words say"],
  [Relation.AMENDS, "Amends another"],
  [Relation.ORDER_UNDER, "Is an order under another"],
  [Relation.DRAFT_OF, "Is an unsigned draft"],
  [Relation.REPLACED_BY, "Is superseded by another"],
  [Relation.STANDS_ALONE, "Stands alone, and is in force"],
];

/** Shows what a document is linked to and why, and lets an editor correct that. */
export function LinkDialog({ document: { name, connection }, onClose }: { document: Document; onClose: () => void }) {
  const query = useRpc(listLinks, { name, connection }, { staleTime: 0 });
  const [relation, setRelation] = useState<Relation>();
  const [other, setOther] = useState("");
  const takesOther = !!relation && relation !== Relation.STANDS_ALONE;
  return (
    <FormDialog
      title="Amendments, drafts and editions"
      submit="Save"
      disabled={relation === undefined}
      act={() => call(setLink, { name, connection, relation, other: takesOther ? other : "" })}
      onClose={onClose}
    >
      <Loaded query={query}>
        {({ links }) => (
          <>
            {!links.length && <p className="muted">{name} is linked to no other document.</p>}
            {links.map((link) => (
              <div key={link.document?.id}>
                <p>{described(link)}</p>
                <p className="muted small">
                  {link.correctedBy ? `Set by ${link.correctedBy}.` : link.words && `“${link.words.quote}”`}
                </p>
              </div>
            ))}
          </>
        )}
      </Loaded>
      <SelectField
        label="This document"
        choices={[
          ["", "Choose, to correct it"],
          ...CHOICES.map(([value, text]): [string, string] => [`${value}`, text]),
        ]}
        value={relation === undefined ? "" : `${relation}`}
        onChange={(value) => setRelation(value ? Number(value) : undefined)}
      />
      {takesOther && <TextField label="The other document's name" value={other} onChange={setOther} />}
    </FormDialog>
  );
}
