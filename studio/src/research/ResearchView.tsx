import { ResearchService, type ReportInfo } from "@v1/research_pb";
import { BookOpen, Trash2 } from "lucide-react";
import { usePaged } from "../api/queries";
import { call } from "../api/transport";
import { href, useRoute } from "../shell/route";
import { Badge } from "../ui/Badge";
import { IconButton } from "../ui/Button";
import { Confirm } from "../ui/Dialog";
import { moment } from "../ui/format";
import { PageHeader, Section, Table } from "../ui/layout";
import { Empty, Loaded, More } from "../ui/states";
import { ReportPage } from "./ReportPage";
import "./research.css";
import { ResearchForm } from "./ResearchForm";
import { useResearch } from "./run";
import { RunProgress } from "./RunProgress";

const { listReports, deleteReport } = ResearchService.method;

export default function ResearchView() {
  const [, id] = useRoute();
  if (id) return <ReportPage key={id} id={id} />;
  return (
    <div className="page">
      <PageHeader
        title="Research"
        lead="A literature report in which every statement points to a sentence of a paper."
      />
      <div className="page-body stack loose">
        <div className="research-start">
          <ResearchForm />
          <RunProgress />
        </div>
        <Reports />
      </div>
    </div>
  );
}

function Reports() {
  const query = usePaged(listReports, {}, (page) => page.reports);
  return (
    <Section title="Your reports">
      <Loaded query={query}>
        {(reports) =>
          reports.length ? (
            <Table label="Reports" columns={["Topic", "Papers", "Made", ""]}>
              {reports.map((report) => (
                <Row key={report.id} report={report} />
              ))}
            </Table>
          ) : (
            <Empty icon={BookOpen} title="No reports yet">
              Nobody else can read the ones that you make.
            </Empty>
          )
        }
      </Loaded>
      <More query={query} />
    </Section>
  );
}

function Row({ report: { id, topic, paperCount, createdAt, partial, withheld } }: { report: ReportInfo }) {
  async function remove() {
    await call(deleteReport, { id });
    if (useResearch.getState().run?.reportId === id) useResearch.setState({ run: undefined });
  }
  return (
    <tr>
      <th scope="row">
        <a className="link" href={href("research", id)}>
          {topic}
        </a>{" "}
        {partial && <Badge tone="warning">Partial</Badge>} {withheld && <Badge>Withheld</Badge>}
      </th>
      <td>{withheld ? "" : paperCount}</td>
      <td className="nowrap muted small">{moment(createdAt)}</td>
      <td className="actions">
        <Confirm
          title="Delete this report?"
          submit="Delete"
          act={remove}
          trigger={(open) => <IconButton icon={Trash2} label={`Delete ${topic}`} onClick={open} />}
        >
          The report on <strong>{topic}</strong> is erased for good.
        </Confirm>
      </td>
    </tr>
  );
}
