import type { Fact } from "@v1/flags_pb";
import { ScanService, type Contract } from "@v1/scan_pb";
import { CalendarSearch, Pencil } from "lucide-react";
import { useState } from "react";
import { usePaged, useRole } from "../api/queries";
import { described, STANDINGS } from "../documents/links";
import type { Quote } from "../source/Source";
import { Badge } from "../ui/Badge";
import { IconButton } from "../ui/Button";
import { Select } from "../ui/fields";
import { moment, spoken, today } from "../ui/format";
import { Table } from "../ui/layout";
import { SortHeading } from "../ui/SortHeading";
import { Empty, Loaded, More } from "../ui/states";
import { ExportButton, NoScans, ScanLink } from "./Contracts";
import { COLUMNS } from "./registerColumns";
import { RegisterEntry } from "./RegisterEntry";

const DATES = ["notice_deadline", "next_renewal", "expiry", "effective_date"];

/** Each contract's parties, dates and law. A cell opens the words that it was read from. */
export function Register({ onOpen }: { onOpen: (quote: Quote) => void }) {
  const [wanted, setWanted] = useState({ date: DATES[0]!, from: "", to: "", sort: "document", descending: false });
  const { isEditor } = useRole();
  const [editing, setEditing] = useState<Contract>();
  const set = (change: Partial<typeof wanted>) => setWanted({ ...wanted, ...change });
  const filtered = !!(wanted.from || wanted.to);
  const asked = { ...wanted, date: filtered ? wanted.date : "", today: today() };
  const query = usePaged(ScanService.method.listContracts, { query: asked }, (page) => page.contracts);
  const heads = ["document", ...Object.keys(COLUMNS)].map((sort) => (
    <SortHeading
      key={sort}
      title={spoken(sort)}
      descending={sort === wanted.sort ? wanted.descending : undefined}
      onClick={() => set({ sort, descending: sort === wanted.sort && !wanted.descending })}
    />
  ));
  return (
    <>
      <div className="row wrap">
        <Select
          label="Date to filter by"
          choices={DATES.map((date) => [date, spoken(date)])}
          value={wanted.date}
          onChange={(date) => set({ date })}
        />
        {(["from", "to"] as const).map((end) => (
          <label key={end} className="row muted">
            {end}
            <input
              type="date"
              min="1000-01-01"
              max="9999-12-31"
              onChange={({ target }) => set({ [end]: target.validity.valid ? target.value : "" })}
            />
          </label>
        ))}
        <span className="grow" />
        <ExportButton
          label="Calendar"
          name={`deadlines-${today()}.ics`}
          request={{ format: "calendar", query: asked }}
        />
        <ExportButton
          label="Register as CSV"
          name={`register-${today()}.csv`}
          request={{ format: "register", query: asked }}
        />
      </div>
      <Loaded query={query}>
        {(contracts) =>
          contracts.length ? (
            <div className="pinned register">
              <Table label="Register" columns={heads}>
                {contracts.map((contract) => (
                  <tr key={contract.scanId}>
                    <th scope="row">
                      <ScanLink id={contract.scanId}>{contract.document}</ScanLink>{" "}
                      {isEditor && (
                        <IconButton
                          icon={Pencil}
                          label={`Correct ${contract.document}, or record a notice`}
                          onClick={() => setEditing(contract)}
                        />
                      )}{" "}
                      {contract.link && (
                        <Badge title={described(contract.link)}>{STANDINGS[contract.link.relation]}</Badge>
                      )}
                      {contract.notice && (
                        <Badge
                          tone="good"
                          title={`Recorded by ${contract.notice.recordedBy}, ${moment(contract.notice.recordedAt)}. ${contract.notice.note}`}
                        >
                          Notice given {contract.notice.givenOn}
                        </Badge>
                      )}
                      {contract.undetermined && (
                        <Badge tone="warning" title="That date could not be determined.">
                          May match
                        </Badge>
                      )}
                    </th>
                    {Object.entries(COLUMNS).map(([column, factOf]) => (
                      <td key={column} className={DATES.includes(column) ? "nowrap" : ""}>
                        <Cell fact={factOf(contract)} onOpen={(fact) => onOpen(quoteOf(contract, fact))} />{" "}
                        <Marks fact={factOf(contract)} />
                      </td>
                    ))}
                  </tr>
                ))}
              </Table>
            </div>
          ) : filtered ? (
            <Empty icon={CalendarSearch} title="No contract has such a date">
              Try a wider span.
            </Empty>
          ) : (
            <NoScans />
          )
        }
      </Loaded>
      <More query={query} />
      {editing && <RegisterEntry contract={editing} onClose={() => setEditing(undefined)} />}
    </>
  );
}

/** An amended value is quoted from the amendment. */
function quoteOf(contract: Contract, fact: Fact): Quote {
  const { document, connection } = fact.document ? fact : contract;
  return { ...fact, document, connection };
}

function Cell({ fact, onOpen }: { fact?: Fact; onOpen: (fact: Fact) => void }) {
  if (!fact?.value)
    return (
      <span className="muted" title={fact?.note}>
        —<span className="unseen">{fact?.note}</span>
      </span>
    );
  if (!fact.quote) return <span title={fact.note}>{fact.value}</span>;
  return (
    <button type="button" className="fact" title={fact.note || fact.quote} onClick={() => onOpen(fact)}>
      {fact.value}
    </button>
  );
}

function Marks({ fact }: { fact?: Fact }) {
  return (
    <>
      {fact?.passed && <Badge tone="warning">Passed</Badge>}
      {fact?.correctedBy && (
        <Badge tone={fact.disputed ? "warning" : "good"} title={fact.note}>
          {fact.disputed ? "Check" : "Corrected"}
        </Badge>
      )}
      {fact?.ambiguous && (
        <Badge tone="warning" title="It rests on a date whose day and month could be the other way round.">
          Unsure
        </Badge>
      )}
    </>
  );
}
