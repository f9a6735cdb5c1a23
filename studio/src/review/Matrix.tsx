import { Outcome, type RuleResult, type Scan } from "@v1/flags_pb";
import { Check, CircleHelp, Flag, Minus } from "lucide-react";
import { useState } from "react";
import { href } from "../shell/route";
import { Select } from "../ui/fields";
import { spoken, today } from "../ui/format";
import { Table } from "../ui/layout";
import { Loaded, More } from "../ui/states";
import { ExportButton, NoScans, ScanLink, useScans } from "./Contracts";
import { isOpen, toneOf } from "./scanning";

const SIGNS = {
  [Outcome.PASSED]: { icon: Check, word: "Passed", tone: "good" },
  [Outcome.FLAGGED]: { icon: Flag, word: "Flagged", tone: "danger" },
  [Outcome.INAPPLICABLE]: { icon: Minus, word: "Does not apply", tone: "" },
  [Outcome.UNCHECKED]: { icon: CircleHelp, word: "Not checked", tone: "neutral" },
};

/** Contracts by the rules of one playbook. */
export function Matrix() {
  const query = useScans();
  const [chosen, setChosen] = useState<string>();
  const matrix = (all: Scan[]) => {
    const playbooks = [...new Set(all.map(({ playbook }) => playbook))];
    const playbook = chosen ?? playbooks[0]!;
    const scans = all.filter((scan) => scan.playbook === playbook);
    const rules = [...new Map(scans.flatMap((scan) => scan.rules).map((rule) => [rule.ruleId, rule])).values()];
    const heads = rules.map(({ ruleId, rule }) => (
      <span key={ruleId} className="upright" title={rule}>
        {spoken(ruleId)}
      </span>
    ));
    return (
      <>
        <div className="row wrap">
          <Select label="Playbook" choices={playbooks} value={playbook} onChange={setChosen} />
          <ul className="row wrap grow matrix-legend" aria-label="Legend">
            {Object.values(SIGNS).map(({ icon: Icon, word, tone }) => (
              <li key={word} className="row">
                <span className={`sign ${tone}`}>
                  <Icon />
                </span>
                {word}
              </li>
            ))}
            <li className="row">
              <span className="sign neutral">
                <Flag />
              </span>
              Decided
            </li>
            <li className="row">
              <span className="sign danger doubtful">
                <Flag />
              </span>
              Doubtful
            </li>
          </ul>
          <ExportButton
            label="Matrix as CSV"
            name={`matrix-${today()}.csv`}
            request={{ format: "matrix", selection: { playbook } }}
          />
        </div>
        <div className="pinned matrix">
          <Table label="Matrix" columns={["Contract", ...heads]}>
            {scans.map((scan) => (
              <tr key={scan.id}>
                <th scope="row">
                  <ScanLink id={scan.id}>{scan.document}</ScanLink>
                </th>
                {rules.map(({ ruleId }) => (
                  <td key={ruleId}>
                    <Cell scan={scan} result={scan.rules.find((each) => each.ruleId === ruleId)} />
                  </td>
                ))}
              </tr>
            ))}
          </Table>
        </div>
        <More query={query} />
      </>
    );
  };
  return <Loaded query={query}>{(scans) => (scans.length ? matrix(scans) : <NoScans />)}</Loaded>;
}

function Cell({ scan, result }: { scan: Scan; result?: RuleResult }) {
  const { icon: Icon, word, tone } = SIGNS[result?.outcome || Outcome.UNCHECKED];
  const flags = scan.flags.filter(({ ruleId }) => ruleId === result?.ruleId);
  const said = [word, spoken(result?.ruleId), result?.reason].filter(Boolean).join(": ");
  if (!flags[0])
    return (
      <span className={`sign ${tone}`} role="img" aria-label={word} title={said}>
        <Icon />
      </span>
    );
  const open = flags.some(isOpen);
  const doubtful = open && flags.filter(isOpen).every((flag) => flag.doubtful);
  return (
    <a
      className={`sign ${open ? toneOf(flags[0].severity) : "neutral"} ${doubtful ? "doubtful" : ""}`}
      href={href("review", "scan", scan.id, flags[0].id)}
      aria-label={open ? `${doubtful ? "Doubtful. " : ""}${said}` : `Decided. ${said}`}
      title={said}
    >
      <Icon />
    </a>
  );
}
