import { FlagStatus, type Flag, type Scan } from "@v1/flags_pb";
import { Severity } from "@v1/playbooks_pb";
import { ScanService, type RegisterQuerySchema, type ScanSelectionSchema } from "@v1/scan_pb";
import type { MessageInitShape } from "@bufbuild/protobuf";
import { addressOf, type Named } from "../api/documents";
import { ApiError, call, stream, UNREACHABLE } from "../api/transport";
import { ingest, type Report } from "../api/upload";
import { createTasks } from "../documents/uploads";
import type { Tone } from "../ui/Badge";
import { download } from "../ui/files";
import { count } from "../ui/format";

type Selection = MessageInitShape<typeof ScanSelectionSchema>;

export interface Export {
  format: "csv" | "html" | "matrix" | "register";
  scanIds?: string[];
  selection?: Selection;
  query?: MessageInitShape<typeof RegisterQuerySchema>;
}

export const REVIEW_CONNECTION = "for-review";
export const DEFAULT_PLAYBOOK = "commercial";
export const scans = createTasks();

export const toneOf = (severity: Severity): Tone =>
  severity === Severity.HIGH ? "danger" : severity === Severity.MEDIUM ? "warning" : "accent";

/** An escalated flag still waits for someone. */
export const isOpen = ({ status }: Flag) => status !== FlagStatus.RESOLVED && status !== FlagStatus.DISMISSED;

export async function scanStored(named: Named, playbook: string, report?: Report): Promise<Scan> {
  report?.("Scanning");
  for await (const { event } of stream(ScanService.method.scanDocument, { ...addressOf(named), playbook })) {
    if (event.case === "scan") return event.value;
    if (event.value?.detail) report?.(event.value.detail);
  }
  throw new ApiError(UNREACHABLE);
}

/** Scans in the background. A file is stored first. */
export function startScan(named: Named, playbook: string, file?: File) {
  scans.start(named.document, async (report) => {
    if (file) await ingest(file, { connection: named.connection }, report);
    const { flags, warnings } = await scanStored(named, playbook, report);
    return { detail: count(flags.length, "flag"), warnings };
  });
}

/** Not only those of the pages that are on the screen. */
async function everyScanId(selection: Selection) {
  const ids = [];
  let pageToken = "";
  do {
    const page = await call(ScanService.method.listScans, { selection, pageToken });
    ids.push(...page.scans.map(({ id }) => id));
    pageToken = page.nextPageToken;
  } while (pageToken);
  return ids;
}

/** With a selection, the export is of every scan in it. */
export async function exportReview(name: string, { format, scanIds, query, selection }: Export) {
  const request = { format, query, scanIds: selection ? await everyScanId(selection) : scanIds };
  const pieces = [];
  for await (const { data } of stream(ScanService.method.exportReview, request)) pieces.push(new Uint8Array(data));
  download(name, ...pieces);
}
