import { PlaybookService, Severity, type Playbook } from "@v1/playbooks_pb";
import { useRpc } from "../api/queries";
import { Badge } from "../ui/Badge";
import { count, spoken } from "../ui/format";
import { Disclosure } from "../ui/layout";
import { toneOf } from "./scanning";

export function Rules({ playbook }: { playbook: Playbook }) {
  return (
    <>
      <p className="muted">
        {playbook.description} {count(playbook.rules.length, "rule")}.
      </p>
      {playbook.rules.map((rule) => (
        <div key={rule.id} className="card passage">
          <div className="row">
            <strong className="grow">{rule.description}</strong>
            <Badge tone={toneOf(rule.severity)}>{spoken(Severity[rule.severity])}</Badge>
          </div>
          {rule.guidance && <p className="muted small">{rule.guidance}</p>}
        </div>
      ))}
    </>
  );
}

/** The types that a rule can name. */
export function ClauseTypes() {
  const types = useRpc(PlaybookService.method.listClauseTypes, {}).data?.clauseTypes ?? [];
  return (
    <Disclosure title="Clause types" note={count(types.length, "type")}>
      <dl className="stack tight small">
        {types.map(({ name, description, value, who }) => (
          <div key={name}>
            <dt className="row wrap">
              <code>{name}</code>
              {value && <Badge>{spoken(value)}</Badge>}
            </dt>
            <dd className="muted">
              {description} {who && `Its party: ${who}`}
            </dd>
          </div>
        ))}
      </dl>
    </Disclosure>
  );
}
