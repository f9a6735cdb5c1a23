import { Outcome, type Scan } from "@v1/flags_pb";
import { ScanService } from "@v1/scan_pb";
import { CircleCheck, RotateCcw } from "lucide-react";
import { useMemo, useState } from "react";
import { isAttachment, useDocument } from "../api/documents";
import { useAction, useRole, useRpc } from "../api/queries";
import { navigate } from "../shell/route";
import { MarkedText, type Mark } from "../source/MarkedText";
import "../source/source.css";
import { Badge, type Tone } from "../ui/Badge";
import { Button } from "../ui/Button";
import { Select } from "../ui/fields";
import { count, moment, place, spoken } from "../ui/format";
import { DetailHeader } from "../ui/layout";
import { Callout, Empty, Loaded, Warnings } from "../ui/states";
import { Tabs } from "../ui/Tabs";
import { ExportButton } from "./Contracts";
import { FlagCard } from "./FlagCard";
import { isOpen, scanStored, toneOf, uncheckedRules } from "./scanning";

const TONES: Partial<Record<Outcome, Tone>> = {
  [Outcome.PASSED]: "good",
  [Outcome.FLAGGED]: "danger",
  [Outcome.UNCHECKED]: "warning",
};

/** A contract beside its flags. */
export function ContractReview({ id, flag }: { id: string; flag?: string }) {
  const query = useRpc(ScanService.method.getScan, { id });
  return (
    <div className="page">
      <Loaded query={query}>{({ scan }) => <Review key={scan!.versionId} scan={scan!} first={flag} />}</Loaded>
    </div>
  );
}

function Review({ scan, first }: { scan: Scan; first?: string }) {
  const mayDecide = useRole().isEditor || isAttachment(scan);
  const text = useDocument(scan);
  const [tab, setTab] = useState<"flags" | "clauses" | "rules">("flags");
  const [current, setCurrent] = useState(first ?? scan.flags.find(isOpen)?.id);
  const again = useAction(async (party?: string) =>
    navigate("review", "scan", (await scanStored(scan, scan.playbook, party)).id),
  );
  const parties = new Set([...(scan.terms?.parties?.value.split("; ") ?? []), scan.party].filter(Boolean));
  const marks = useMemo((): Mark[] => {
    if (tab === "clauses")
      return scan.clauses.map((clause, index) => ({
        ...clause,
        id: String(index),
        tone: "accent",
        title: spoken(clause.type),
      }));
    return scan.flags.map((flag) => ({
      ...flag,
      tone: isOpen(flag) ? toneOf(flag.severity) : "neutral",
      title: flag.reason,
    }));
  }, [scan, tab]);
  const unchecked = uncheckedRules(scan).length;
  const name = scan.document
    .split("/")
    .pop()!
    .replace(/\.\w+$/, "");
  const tabs = [
    [
      "flags",
      <>
        Flags <Badge>{scan.flags.filter(isOpen).length} open</Badge>
      </>,
    ],
    [
      "clauses",
      <>
        Clauses <Badge>{scan.clauses.length}</Badge>
      </>,
    ],
    [
      "rules",
      <>
        Rules <Badge>{scan.rules.length}</Badge>
      </>,
    ],
  ] as const;
  return (
    <>
      <DetailHeader
        back="All contracts"
        onBack={() => navigate("review")}
        title={scan.document}
        lead={`Playbook ${scan.playbook}, version ${scan.playbookVersion} · scanned ${moment(scan.scannedAt)}`}
      >
        {mayDecide && (scan.party || scan.partyNote) && parties.size > 0 && (
          <Select
            label="Our side"
            className="side-picker"
            disabled={again.isPending}
            choices={[["", scan.party ? "The firm's default" : "Choose our side"], ...parties]}
            value={scan.party}
            onChange={(party) => again.mutate(party)}
          />
        )}
        {mayDecide && (
          <Button icon={RotateCcw} busy={again.isPending} onClick={() => again.mutate(undefined)}>
            Scan again
          </Button>
        )}
        <ExportButton label="CSV" name={`${name}-flags.csv`} request={{ format: "csv", scanIds: [scan.id] }} />
        <ExportButton label="Report" name={`${name}-review.html`} request={{ format: "html", scanIds: [scan.id] }} />
        {/\.(docx|pdf)$/i.test(scan.document) && (
          <ExportButton
            label="Redline"
            name={`${name}-redline.docx`}
            request={{ format: "redline", scanIds: [scan.id] }}
          />
        )}
      </DetailHeader>
      <div className="split">
        <div className="page">
          <Loaded query={text}>
            {(read) => (
              <MarkedText
                text={read.text}
                marks={read.document.versionId === scan.versionId ? marks : []}
                current={current}
                onPick={setCurrent}
              />
            )}
          </Loaded>
        </div>
        <div className="panel findings">
          <Tabs label="Findings" tabs={tabs} value={tab} onChange={setTab}>
            <div className="page-body stack tight">
              {scan.outdated && (
                <Callout tone="warning">
                  The document has been replaced since. Scan it again; the decisions so far are kept.
                </Callout>
              )}
              <Warnings warnings={scan.warnings} />
              {scan.party && <p className="muted small">Reviewed for {scan.party}</p>}
              {scan.partyNote && (
                <p className="muted small">
                  {scan.partyNote} Rules about one side were judged for any party, or left out.
                </p>
              )}
              {tab === "flags" && unchecked > 0 && (
                <Callout tone="warning">
                  {unchecked} of {count(scan.rules.length, "rule")} could not be checked. The Rules tab says why.
                </Callout>
              )}
              {tab === "flags" && !scan.flags.length && !scan.outdated && !unchecked && (
                <Empty icon={CircleCheck} title="Nothing was flagged">
                  The Rules tab shows what was checked.
                </Empty>
              )}
              <ul className="stack tight">
                {tab === "flags" &&
                  [...scan.flags, ...scan.earlierFlags].map((flag) => (
                    <FlagCard
                      key={flag.id}
                      flag={flag}
                      current={flag.id === current}
                      mayDecide={mayDecide}
                      onPick={() => setCurrent(flag.id)}
                    />
                  ))}
                {tab === "clauses" &&
                  scan.clauses.map((clause, index) => (
                    <li key={index} className={`card flag accent ${current === String(index) ? "current" : ""}`}>
                      <button type="button" className="flag-summary" onClick={() => setCurrent(String(index))}>
                        <span className="row">
                          <strong className="grow">{spoken(clause.type)}</strong>
                          {clause.value && <Badge tone="accent">{clause.value}</Badge>}
                        </span>
                        <span className="clip muted small">
                          {[`${Math.round(clause.confidence * 100)}% confidence`, place(clause)]
                            .filter(Boolean)
                            .join(" · ")}
                        </span>
                      </button>
                    </li>
                  ))}
                {tab === "rules" &&
                  scan.rules.map((rule) => (
                    <li key={rule.ruleId} className="card passage">
                      <div className="row">
                        <strong className="grow">{spoken(rule.ruleId)}</strong>
                        <Badge tone={TONES[rule.outcome]}>{spoken(Outcome[rule.outcome])}</Badge>
                      </div>
                      <p className="small">Expected: {rule.rule}</p>
                      {rule.reason && <p className="muted small">{rule.reason}</p>}
                      {rule.note && <p className="muted small">{rule.note}</p>}
                    </li>
                  ))}
              </ul>
            </div>
          </Tabs>
        </div>
      </div>
    </>
  );
}
