import { CellState, GridService, type Cell, type Grid } from "@v1/grids_pb";
import { HistoryService, RunState } from "@v1/history_pb";
import { Check, Download, Pencil, Square, Trash2 } from "lucide-react";
import { useState } from "react";
import { useAction, usePaged, useRpc } from "../api/queries";
import { call, stream } from "../api/transport";
import { described, STANDINGS } from "../documents/links";
import { navigate } from "../shell/route";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { Confirm } from "../ui/Dialog";
import { download } from "../ui/files";
import { count, moment, today } from "../ui/format";
import { DetailHeader, Table } from "../ui/layout";
import { Callout, Loaded, More } from "../ui/states";
import { CellPanel, StateBadge } from "./CellPanel";
import "./grids.css";

const { getGrid, exportGrid, deleteGrid } = GridService.method;

export function GridPage({ id }: { id: string }) {
  const query = useRpc(
    getGrid,
    { id, pageSize: 1 },
    { refetchInterval: ({ state }) => (state.data?.grid?.state === RunState.RUNNING ? 1000 : false) },
  );
  return (
    <div className="page">
      <Loaded query={query}>{({ grid }) => <Filled grid={grid!} />}</Loaded>
    </div>
  );
}

function Filled({ grid }: { grid: Grid }) {
  const { id } = grid;
  const query = usePaged(
    getGrid,
    { id },
    (page) => page.rows,
    (row) => row.cells.some(({ state }) => !state),
  );
  const [open, setOpen] = useState<{ documentId: string; place: number }>();
  const openRow = query.data?.find(({ documentId }) => documentId === open?.documentId);
  const isRunning = grid.state === RunState.RUNNING;
  const cancel = useAction(() => call(HistoryService.method.cancelRun, { id }));
  const size = `${count(grid.total, "document")} by ${count(grid.questions.length, "question")}`;
  return (
    <>
      <DetailHeader
        back="All grids"
        onBack={() => navigate("review", "grids")}
        title="Grid"
        lead={`${size} · ${isRunning ? `${grid.done} done` : moment(grid.createdAt)}`}
      >
        {isRunning && (
          <Button icon={Square} busy={cancel.isPending} onClick={() => cancel.mutate()}>
            Cancel
          </Button>
        )}
        <Export id={id} format="xlsx" />
        <Export id={id} format="csv" />
        <Confirm
          title="Delete this grid?"
          submit="Delete"
          trigger={(ask) => <IconButton icon={Trash2} label="Delete the grid" onClick={ask} />}
          act={() => call(deleteGrid, { id }).then(() => navigate("review", "grids"))}
        >
          Its cells and your corrections are erased. The documents stay.
        </Confirm>
      </DetailHeader>
      <div className="split">
        <div className="page-body stack grid-body">
          {grid.state === RunState.FAILED && <Failure id={id} />}
          {grid.withheld > 0 && (
            <Callout tone="warning">
              {count(grid.withheld, "row")} left out: the document has been deleted, or you may no longer read it.
            </Callout>
          )}
          <Loaded query={query}>
            {(rows) => (
              <div className="pinned grid">
                <Table label="Grid" columns={["Document", ...grid.questions]}>
                  {rows.map((row) => (
                    <tr key={row.documentId}>
                      <th scope="row">
                        {row.document}{" "}
                        {row.link && <Badge title={described(row.link)}>{STANDINGS[row.link.relation]}</Badge>}
                      </th>
                      {row.cells.map((cell, place) => (
                        <td key={place}>
                          <Answer
                            cell={cell}
                            isOpen={row === openRow && place === open?.place}
                            onOpen={() => setOpen({ documentId: row.documentId, place })}
                          />
                        </td>
                      ))}
                    </tr>
                  ))}
                </Table>
              </div>
            )}
          </Loaded>
          <More query={query} />
        </div>
        {open && openRow && (
          <CellPanel
            key={`${open.documentId} ${open.place}`}
            gridId={id}
            row={openRow}
            place={open.place}
            onClose={() => setOpen(undefined)}
          />
        )}
      </div>
    </>
  );
}

function Answer({ cell, isOpen, onOpen }: { cell: Cell; isOpen: boolean; onOpen: () => void }) {
  if (cell.state === CellState.UNSPECIFIED) return <span className="muted small">Waiting…</span>;
  return (
    <button type="button" className="grid-cell" aria-expanded={isOpen} title={cell.note} onClick={onOpen}>
      {cell.value ? <span className="grid-value">{cell.value}</span> : <StateBadge cell={cell} />}
      {cell.value && cell.note && <span className="muted small">{cell.note}</span>}
      {cell.review && (
        <Badge tone="good">
          {cell.review.corrected ? <Pencil /> : <Check />}
          {cell.review.corrected ? "Corrected" : "Confirmed"}
        </Badge>
      )}
    </button>
  );
}

function Failure({ id }: { id: string }) {
  const error = useRpc(HistoryService.method.getRun, { id }).data?.run?.error;
  return <Callout tone="danger">The run failed. {error}</Callout>;
}

function Export({ id, format }: { id: string; format: "xlsx" | "csv" }) {
  const save = useAction(async () => {
    const pieces = [];
    for await (const { data } of stream(exportGrid, { id, format })) pieces.push(new Uint8Array(data));
    download(`grid-${today()}.${format}`, ...pieces);
  });
  return (
    <Button icon={Download} busy={save.isPending} onClick={() => save.mutate()}>
      {format.toUpperCase()}
    </Button>
  );
}
