import { FlagStatus, type Flag } from "@v1/flags_pb";
import { Severity } from "@v1/playbooks_pb";
import { ScanService } from "@v1/scan_pb";
import { ArrowUpRight, Check, RotateCcw, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { refresh, useAction } from "../api/queries";
import { call } from "../api/transport";
import { Badge, type Tone } from "../ui/Badge";
import { Button } from "../ui/Button";
import { moment, place, spoken } from "../ui/format";
import { Problem } from "../ui/states";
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

function whereabouts(flag: Flag) {
  if (flag.earlierDraft) return "From an earlier version";
  if (flag.former) return "No longer raised";
  const found = flag.clauseText ? place(flag) : "Missing from the contract";
  return flag.unconfirmed ? `${found} · not checked in the last scan` : found;
}

export function FlagCard({ flag, current, mayDecide, onPick }: Props) {
  const ref = useRef<HTMLLIElement>(null);
  const [note, setNote] = useState("");
  // A refusal means that someone else has decided meanwhile, so their decision is read and shown. The note stays.
  const decide = useAction(
    async (status: FlagStatus) => {
      const decision = { id: flag.id, status, note, basedOn: flag.decisions.length };
      await call(ScanService.method.decideFlag, decision).finally(() => void refresh());
      setNote("");
    },
    { showsError: true },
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
      className={`card flag ${isOpen(flag) ? toneOf(flag.severity) : "neutral"} ${current ? "current" : ""} ${flag.doubtful ? "doubtful" : ""}`}
    >
      <button type="button" className="flag-summary" aria-expanded={current} onClick={onPick}>
        <span className="row">
          <Badge tone={toneOf(flag.severity)}>{spoken(Severity[flag.severity])}</Badge>
          {flag.doubtful && <Badge title="The models are not sure of this flag. Read the text.">Doubtful</Badge>}
          <span className="clip grow muted small">{whereabouts(flag)}</span>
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
          {flag.decisions.map((decision, index) => (
            <p key={index} className="well small">
              <strong>
                {decision.status === FlagStatus.OPEN ? "Reopened" : spoken(FlagStatus[decision.status])} by{" "}
                {decision.decidedBy}
              </strong>
              , {moment(decision.decidedAt)}
              {decision.note && `: ${decision.note}`}
            </p>
          ))}
          <Problem error={decide.error} />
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
