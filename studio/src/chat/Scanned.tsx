import { ScanService } from "@v1/scan_pb";
import { Scale } from "lucide-react";
import { useRpc } from "../api/queries";
import { OpenFlags } from "../review/OpenFlags";
import { href } from "../shell/route";

/** The way from a conversation to the review of each of its attachments. */
export function Scanned({ conversationId }: { conversationId: string }) {
  const scans = useRpc(ScanService.method.listScans, { selection: { conversationId } }).data?.scans ?? [];
  if (!scans.length) return null;
  return (
    <div className="scanned stack tight">
      {scans.map((scan) => (
        <div key={scan.id} className="card row">
          <Scale />
          <strong className="clip grow">{scan.document}</strong>
          <OpenFlags scan={scan} />
          <a className="button compact" href={href("review", "scan", scan.id)}>
            Review the flags
          </a>
        </div>
      ))}
    </div>
  );
}
