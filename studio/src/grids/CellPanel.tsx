import { CellState, GridService, type Cell, type GridRow } from "@v1/grids_pb";
import { Check, Pencil, RotateCcw, X } from "lucide-react";
import { useState } from "react";
import { useAction } from "../api/queries";
import { call } from "../api/transport";
import { Source } from "../source/Source";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { FormDialog } from "../ui/Dialog";
import { Select, SelectField, TextArea } from "../ui/fields";
import { moment, spoken } from "../ui/format";

const STATES = [CellState.FOUND, CellState.ABSENT, CellState.UNSURE];

type Review = (change: { state?: CellState; value?: string; undo?: boolean }) => Promise<unknown>;

export function StateBadge({ cell }: { cell: Cell }) {
  return <Badge tone={cell.state === CellState.UNSURE ? "warning" : undefined}>{spoken(CellState[cell.state])}</Badge>;
}

interface Props {
  gridId: string;
  row: GridRow;
  place: number;
  onClose: () => void;
}

/** One cell, with its source and the buttons that confirm or correct it. */
export function CellPanel({ gridId, row, place, onClose }: Props) {
  const cell = row.cells[place]!;
  const [cited, setCited] = useState(0);
  const [correcting, setCorrecting] = useState(false);
  const review: Review = (change) =>
    call(GridService.method.reviewCell, {
      id: gridId,
      document: row.document,
      connection: row.connection,
      column: place + 1,
      ...change,
    });
  const change = useAction(review);
  return (
    <div className="panel beside cell-panel">
      <section className="stack tight cell-summary" aria-label="Cell">
        <div className="row">
          <strong className="grow">{cell.question}</strong>
          <IconButton icon={X} label="Close the cell" onClick={onClose} />
        </div>
        <p>{cell.value || <StateBadge cell={cell} />}</p>
        {cell.note && <p className="muted small">{cell.note}</p>}
        {cell.review && (
          <p className="muted small">
            {cell.review.corrected ? "Corrected" : "Confirmed"} by {cell.review.reviewedBy},{" "}
            {moment(cell.review.reviewedAt)}.
          </p>
        )}
        <div className="row wrap">
          {!cell.review && cell.state !== CellState.UNSURE && (
            <Button className="compact" tone="primary" icon={Check} onClick={() => change.mutate({})}>
              Confirm
            </Button>
          )}
          <Button className="compact" icon={Pencil} onClick={() => setCorrecting(true)}>
            Correct
          </Button>
          {cell.review && (
            <Button className="compact" icon={RotateCcw} onClick={() => change.mutate({ undo: true })}>
              Undo
            </Button>
          )}
          {cell.citations.length > 1 && (
            <Select
              label="Quote"
              choices={cell.citations.map((each, index) => [`${index}`, `Quote ${index + 1}: ${each.document}`])}
              value={`${cited}`}
              onChange={(index) => setCited(Number(index))}
            />
          )}
        </div>
      </section>
      <Source quote={cell.citations[cited] ?? row} />
      {correcting && <Correction cell={cell} review={review} onClose={() => setCorrecting(false)} />}
    </div>
  );
}

function Correction({ cell, review, onClose }: { cell: Cell; review: Review; onClose: () => void }) {
  const [state, setState] = useState(CellState.FOUND);
  const [value, setValue] = useState(cell.value);
  const isFound = state === CellState.FOUND;
  return (
    <FormDialog
      title="Correct the cell"
      submit="Save"
      disabled={isFound && !value.trim()}
      act={() => review({ state, value: isFound ? value : "" })}
      onClose={onClose}
    >
      <SelectField
        label="The answer is"
        choices={STATES.map((each) => [`${each}`, spoken(CellState[each])])}
        value={`${state}`}
        onChange={(chosen) => setState(Number(chosen))}
      />
      {isFound && <TextArea label="Answer" rows={4} value={value} onChange={setValue} />}
    </FormDialog>
  );
}
