import { SystemService } from "@v1/system_pb";
import { useRpc } from "../api/queries";
import { Badge } from "../ui/Badge";
import { count } from "../ui/format";
import { Figures, Section, Table } from "../ui/layout";
import { Loaded, Problem, Warnings } from "../ui/states";
import { Upkeep } from "./Upkeep";

export function Services() {
  const query = useRpc(SystemService.method.getStatus, {}, { refetchInterval: 5000 });
  return (
    <Section title="Services" lead="The replicas that answered a roll call in the last few seconds.">
      <Loaded query={query}>
        {(status) => (
          <>
            <Problem error={query.error} />
            <Warnings warnings={status.problems} />
            <Figures
              figures={{
                Documents: status.documents,
                "Unfinished jobs": status.unfinishedJobs,
                Answers: status.hasLlm ? "By an LLM" : "Quoted",
                Bus: status.bus.split(" at ")[0]!,
                Version: status.version,
              }}
            />
            <Warnings
              warnings={Object.entries(status.waiting).map(([reason, jobs]) => `${count(jobs, "job")}: ${reason}`)}
            />
            <Table label="Services" columns={["Service", "State", "Replicas", "Node types"]}>
              {status.services.map(({ name, replicas, nodeTypes }) => (
                <tr key={name}>
                  <th scope="row">{name}</th>
                  <td className="nowrap">
                    {replicas.length ? (
                      <Badge tone="good">{count(replicas.length, "replica")}</Badge>
                    ) : (
                      <Badge tone="danger">Down</Badge>
                    )}
                  </td>
                  <td className="mono nowrap">
                    {replicas.map((replica) => (
                      <p key={replica}>{replica}</p>
                    ))}
                  </td>
                  <td className="muted small">{nodeTypes.map((type) => type.slice(name.length + 1)).join(", ")}</td>
                </tr>
              ))}
            </Table>
          </>
        )}
      </Loaded>
      <Upkeep outdated={Number(query.data?.outdatedDocuments ?? 0)} />
    </Section>
  );
}
