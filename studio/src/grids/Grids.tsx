import { GridService } from "@v1/grids_pb";
import { RunState } from "@v1/history_pb";
import { Grid3x3, Plus } from "lucide-react";
import { useState } from "react";
import { usePaged } from "../api/queries";
import { call } from "../api/transport";
import { ConnectionPicker, DocumentPicker } from "../settings/NamePicker";
import { href, navigate } from "../shell/route";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { FormDialog } from "../ui/Dialog";
import { LinesField, TextField } from "../ui/fields";
import { count, moment } from "../ui/format";
import { Table } from "../ui/layout";
import { Empty, Loaded, More } from "../ui/states";

const { listGrids, startGrid } = GridService.method;

/** The caller's grids. A grid puts the same questions to each of many documents. */
export function Grids() {
  const query = usePaged(
    listGrids,
    {},
    (page) => page.grids,
    (grid) => grid.state === RunState.RUNNING,
  );
  const [making, setMaking] = useState(false);
  return (
    <>
      <div className="row wrap">
        <p className="muted grow">A grid goes on filling when you close this page.</p>
        <Button icon={Plus} onClick={() => setMaking(true)}>
          New grid
        </Button>
      </div>
      <Loaded query={query}>
        {(grids) =>
          grids.length ? (
            <Table label="Grids" columns={["First question", "Questions", "Documents", "Made"]}>
              {grids.map((grid) => (
                <tr key={grid.id}>
                  <th scope="row">
                    <a className="link" href={href("review", "grid", grid.id)}>
                      {grid.questions[0]}
                    </a>
                  </th>
                  <td>{grid.questions.length}</td>
                  <td className="nowrap">
                    {count(grid.total, "document")} {grid.done < grid.total && <Badge>{grid.done} done</Badge>}
                  </td>
                  <td className="nowrap muted small">{moment(grid.createdAt)}</td>
                </tr>
              ))}
            </Table>
          ) : (
            <Empty icon={Grid3x3} title="You have no grids">
              A grid puts the same questions to each of many documents, and quotes every answer.
            </Empty>
          )
        }
      </Loaded>
      <More query={query} />
      {making && <NewGrid onClose={() => setMaking(false)} />}
    </>
  );
}

function NewGrid({ onClose }: { onClose: () => void }) {
  const [questions, setQuestions] = useState<string[]>([]);
  const [connections, setConnections] = useState<string[]>([]);
  const [documents, setDocuments] = useState<string[]>([]);
  const [filter, setFilter] = useState("");
  async function start() {
    const { id } = await call(startGrid, { questions, connections, documents, filter });
    navigate("review", "grid", id);
  }
  return (
    <FormDialog title="New grid" submit="Fill the grid" disabled={!questions.length} act={start} onClose={onClose}>
      <LinesField label="Questions" help="Each is a column." rows={6} value={questions} onChange={setQuestions} />
      <ConnectionPicker
        label="Connections"
        help="With none ticked, all that are searched."
        value={connections}
        onChange={setConnections}
      />
      <DocumentPicker label="Documents" value={documents} onChange={setDocuments} />
      <TextField label="Filter" placeholder="year >= 2020" value={filter} onChange={setFilter} />
    </FormDialog>
  );
}
