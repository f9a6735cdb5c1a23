import { Stance, type Report, type Study } from "@v1/papers_pb";
import { useState } from "react";
import { Badge, type Tone } from "../ui/Badge";
import { Table } from "../ui/layout";
import { SortHeading } from "../ui/SortHeading";
import { Marker, type Cited } from "./Marker";

const CELLS = ["design", "population", "size", "intervention", "comparator", "outcome", "effect"] as const;
type Column = "paper" | "stance" | (typeof CELLS)[number];

const STANCES: Partial<Record<Stance, [string, Tone]>> = {
  [Stance.FOR]: ["For", "accent"],
  [Stance.AGAINST]: ["Against", "warning"],
  [Stance.MIXED]: ["Mixed", "neutral"],
  [Stance.UNCLEAR]: ["Unclear", "neutral"],
};

/** Empty cells come last, whichever way it is sorted. The report's own order is by the design's strength. */
function sorted(studies: Study[], column: Column, descending: boolean) {
  const keyOf = (study: Study): string | number => {
    if (column === "size") return study.count;
    if (column === "design") return study.design ? studies.indexOf(study) + 1 : 0;
    return column === "paper" || column === "stance" ? study[column] : (study[column]?.text ?? "");
  };
  return [...studies].sort((one, other) => {
    const [a, b] = [keyOf(one), keyOf(other)];
    if (!a || !b) return Number(!a) - Number(!b);
    const order = typeof a === "number" ? a - Number(b) : a.localeCompare(String(b));
    return descending ? -order : order;
  });
}

export function EvidenceTable({ report, onCite }: { report: Report; onCite: (cited: Cited) => void }) {
  const [order, setOrder] = useState<{ column: Column; descending: boolean }>();
  const columns: Column[] = report.balance ? ["paper", "stance", ...CELLS] : ["paper", ...CELLS];
  const heads = columns.map((column) => (
    <SortHeading
      key={column}
      title={column[0]!.toUpperCase() + column.slice(1)}
      descending={column === order?.column ? order.descending : undefined}
      onClick={() => setOrder({ column, descending: column === order?.column ? !order.descending : column === "size" })}
    />
  ));
  const studies = order ? sorted(report.studies, order.column, order.descending) : report.studies;
  return (
    <div className="evidence">
      <Table label="Evidence table" columns={heads}>
        {studies.map((study) => {
          const paper = report.papers[study.paper - 1]!;
          const [stance, tone] = STANCES[study.stance] ?? [];
          return (
            <tr key={study.paper}>
              <th scope="row">
                <Marker cited={{ paper: study.paper }} onCite={onCite} /> {paper.title}{" "}
                {paper.retracted && <Badge tone="danger">Retracted</Badge>}
              </th>
              {report.balance && (
                <td>
                  {stance && <Badge tone={tone}>{stance}</Badge>}{" "}
                  {study.grounds.map((quote) => (
                    <Marker key={quote.start} cited={quote} onCite={onCite} />
                  ))}
                </td>
              )}
              {CELLS.map((name) => (
                <td key={name} className={name}>
                  {study[name] && (
                    <button
                      type="button"
                      className="cell"
                      title="Show its sentence"
                      onClick={() => onCite(study[name]?.quotes[0] ?? { paper: study.paper })}
                    >
                      {study[name].text}
                    </button>
                  )}
                </td>
              ))}
            </tr>
          );
        })}
      </Table>
    </div>
  );
}
