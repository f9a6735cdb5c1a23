import { FlagStatus, type Flag } from "@v1/flags_pb";
import { Severity } from "@v1/playbooks_pb";
import { ScanService } from "@v1/scan_pb";
import { ArrowUpRight, Check, RotateCcw, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useAction } from "../api/queries";
import { call } from "../api/transport";
import { Badge, type Tone } from "../ui/Badge";
import { Button } from "../ui/Button";
import { moment, place, spoken } from "../ui/format";
import { isOpen, toneOf } from "./scanning";

const DECISIONS = [
  { status: FlagStatus.RESOLVED, verb: "Resolve", icon: Check },
  { status: FlagStatus.DISMISSED, verb: "Dismiss", icon: X },
  { status: FlagStatus.ESCALATED, verb: "Escalate", icon: ArrowUpRight },
  { status: FlagStatus.OPEN, verb: "Reopen", icon: RotateCcw },
];
const TONES: Partial<Record<FlagStatus, Tone>> = { [FlagStatus.RESOLVED]: "good", [FlagStatus.ESCALATED]: "llm" };

interface Props {
  flag: Flag;
  current: boolean;
  mayDecide: boolean;
  onPick: () => void;
}

export function FlagCard({ flag, current, mayDecide, onPick }: Props) {
  const ref = useRef<HTMLLIElement>(null);
  const [note, setNote] = useState("");
  const decide = useAction((status: FlagStatus) =>
    call(ScanService.method.decideFlag, { id: flag.id, status, note }).then(() => setNote("")),
  );
  useEffect(() => {
    if (current) ref.current!.scrollIntoView({ block: "nearest" });
  }, [current]);
  const offered = DECISIONS.filter(
    ({ status }) => status !== flag.status && (isOpen(flag) || status === FlagStatus.OPEN),
  );
  return (
    <li
      ref={ref}
      className={`card flag ${isOpen(flag) ? toneOf(flag.severity) : "neutral"} ${current ? "current" : ""}`}
    >
      <button type="button" className="flag-summary" aria-expanded={current} onClick={onPick}>
        <span className="row">
          <Badge tone={toneOf(flag.severity)}>{spoken(Severity[flag.severity])}</Badge>
          <span className="clip grow muted small">{flag.clauseText ? place(flag) : "Missing from the contract"}</span>
          {flag.status !== FlagStatus.OPEN && (
            <Badge tone={TONES[flag.status]}>{spoken(FlagStatus[flag.status])}</Badge>
          )}
        </span>
        <strong>{spoken(flag.ruleId)}</strong>
        <span className="muted">{flag.reason}</span>
      </button>
      {current && (
        <div className="flag-details stack tight">
          <div>
            <p className="eyebrow">The playbook expects</p>
            <p>{flag.rule}</p>
          </div>
          {flag.guidance && (
            <div>
              <p className="eyebrow">Guidance</p>
              <p>{flag.guidance}</p>
            </div>
          )}
          {flag.fallback && (
            <div>
              <p className="eyebrow">Wording to propose</p>
              <p className="prose">{flag.fallback}</p>
            </div>
          )}
          {flag.clauseType && flag.clauseText && (
            <p className="help">
              Read as “{spoken(flag.clauseType)}”, with {Math.round(flag.confidence * 100)}% confidence.
            </p>
          )}
          {flag.decidedBy && (
            <p className="well small">
              <strong>
                {spoken(FlagStatus[flag.status])} by {flag.decidedBy}
              </strong>
              , {moment(flag.decidedAt)}
              {flag.note && `: ${flag.note}`}
            </p>
          )}
          {mayDecide && (
            <>
              <input
                aria-label="Note"
                placeholder="A note for the record"
                value={note}
                onChange={(event) => setNote(event.target.value)}
              />
              <div className="row wrap">
                {offered.map(({ status, verb, icon }) => (
                  <Button
                    key={status}
                    className="compact"
                    icon={icon}
                    tone={status === FlagStatus.RESOLVED ? "primary" : undefined}
                    disabled={decide.isPending}
                    onClick={() => decide.mutate(status)}
                  >
                    {verb}
                  </Button>
                ))}
              </div>
            </>
          )}
        </div>
      )}
    </li>
  );
}
