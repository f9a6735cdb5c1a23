import type { Scan } from "@v1/flags_pb";
import { ScanService } from "@v1/scan_pb";
import { Download, Scale } from "lucide-react";
import type { ReactNode } from "react";
import { isAttachment } from "../api/documents";
import { useAction, usePaged, useRole } from "../api/queries";
import { href } from "../shell/route";
import { Button } from "../ui/Button";
import { moment, today } from "../ui/format";
import { Table } from "../ui/layout";
import { Empty, Loaded, More } from "../ui/states";
import { OpenFlags } from "./OpenFlags";
import { exportReview, isOpen, type Export } from "./scanning";

export const useScans = () => usePaged(ScanService.method.listScans, {}, (page) => page.scans);

export function NoScans() {
  const { isEditor } = useRole();
  return (
    <Empty icon={Scale} title="No contracts have been scanned">
      {isEditor
        ? "Drop contracts anywhere on this page, and they are checked against a playbook."
        : "Attach a contract to a question in Chat, and it is checked against a playbook."}
    </Empty>
  );
}

export function ScanLink({ id, children }: { id: string; children: ReactNode }) {
  return (
    <a className="link" href={href("review", "scan", id)}>
      {children}
    </a>
  );
}

export function ExportButton({ label, name, request }: { label: string; name: string; request: Export }) {
  const save = useAction(() => exportReview(name, request));
  return (
    <Button icon={Download} busy={save.isPending} onClick={() => save.mutate()}>
      {label}
    </Button>
  );
}

export function Contracts() {
  const query = useScans();
  const list = (scans: Scan[]) => (
    <>
      <div className="row wrap">
        <p className="muted grow">A decision on a flag is kept when its contract is scanned again.</p>
        <ExportButton label="Flags as CSV" name={`flags-${today()}.csv`} request={{ format: "csv", selection: {} }} />
        <ExportButton label="Report" name={`review-${today()}.html`} request={{ format: "html", selection: {} }} />
      </div>
      <Table label="Contracts" columns={["Contract", "Playbook", "Open flags", "Decided", "Scanned"]}>
        {scans.map((scan) => (
          <tr key={scan.id}>
            <th scope="row">
              <ScanLink id={scan.id}>{scan.document}</ScanLink>
              <p className="muted small">{isAttachment(scan) ? "Attachment" : scan.connection}</p>
            </th>
            <td>{scan.playbook}</td>
            <td>
              <OpenFlags scan={scan} />
            </td>
            <td className="nowrap">
              {scan.flags.filter((flag) => !isOpen(flag)).length} of {scan.flags.length}
            </td>
            <td className="nowrap muted small">{moment(scan.scannedAt)}</td>
          </tr>
        ))}
      </Table>
      <More query={query} />
    </>
  );
  return <Loaded query={query}>{(scans) => (scans.length ? list(scans) : <NoScans />)}</Loaded>;
}
