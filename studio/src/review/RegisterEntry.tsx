import { ScanService, type Contract } from "@v1/scan_pb";
import { useState } from "react";
import { call } from "../api/transport";
import { FormDialog } from "../ui/Dialog";
import { SelectField, Switch, TextField } from "../ui/fields";
import { spoken, today } from "../ui/format";
import { COLUMNS } from "./registerColumns";

const { correctContract, recordNotice } = ScanService.method;
const NOTICE = "notice";
const HELP: Record<string, string> = {
  parties: "Their names, with semicolons between them.",
  effective_date: "A date, such as 2027-03-31.",
  expiry: "The last day of the first term, or “perpetual”.",
  renewal_term: "A period, such as “1 year”, or “none”.",
  notice_period: "A period, such as “90 days”.",
  governing_law: "A place, such as “New York”.",
};

/** Corrects a cell of a contract's row, or records a notice. An empty value takes the entry back. */
export function RegisterEntry({ contract, onClose }: { contract: Contract; onClose: () => void }) {
  const valueOf = (what: string) =>
    what === NOTICE ? (contract.notice?.givenOn ?? today()) : (COLUMNS[what]!(contract)?.value ?? "");
  const [column, setColumn] = useState("");
  const [value, setValue] = useState("");
  const [note, setNote] = useState("");
  const [automatic, setAutomatic] = useState(
    contract.terms?.renewsAutomatically || !contract.terms?.renewalTerm?.value,
  );
  const named = { name: contract.document, connection: contract.connection, note };
  const save = () =>
    column === NOTICE
      ? call(recordNotice, { ...named, givenOn: value })
      : call(correctContract, { ...named, column, value, byAgreement: column === "renewal_term" && !automatic });
  return (
    <FormDialog title={contract.document} submit="Save" disabled={!column} act={save} onClose={onClose}>
      <SelectField
        label="Entry"
        help="The next renewal and its deadline are worked out from these."
        choices={[
          ["", "Choose"],
          [NOTICE, "Notice was given"],
          ...Object.keys(HELP).map((each): [string, string] => [each, `Correct the ${spoken(each).toLowerCase()}`]),
        ]}
        value={column}
        onChange={(chosen) => {
          setColumn(chosen);
          setValue(chosen && valueOf(chosen));
        }}
      />
      {column && (
        <TextField
          label={column === NOTICE ? "Given on" : spoken(column)}
          type={column === NOTICE ? "date" : "text"}
          help={`${HELP[column] ?? ""} Empty it to take an earlier entry back.`}
          value={value}
          onChange={setValue}
        />
      )}
      {column === "renewal_term" && <Switch label="It renews by itself" checked={automatic} onChange={setAutomatic} />}
      {column && <TextField label="Note" value={note} onChange={setNote} />}
    </FormDialog>
  );
}
