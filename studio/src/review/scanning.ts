import { FlagStatus, Outcome, type Flag, type Scan } from "@v1/flags_pb";
import { Severity } from "@v1/playbooks_pb";
import { ScanService, type RegisterQuerySchema, type ScanSelectionSchema } from "@v1/scan_pb";
import type { MessageInitShape } from "@bufbuild/protobuf";
import { addressOf, type Named } from "../api/documents";
import { ApiError, call, stream, UNREACHABLE } from "../api/transport";
import { refresh } from "../api/queries";
import { createUploads } from "../documents/uploads";
import type { Tone } from "../ui/Badge";
import { download } from "../ui/files";
import { notify } from "../ui/notices";

type Selection = MessageInitShape<typeof ScanSelectionSchema>;

export interface Export {
  format: "csv" | "html" | "matrix" | "register" | "calendar" | "redline";
  scanIds?: string[];
  selection?: Selection;
  query?: MessageInitShape<typeof RegisterQuerySchema>;
}

export const REVIEW_CONNECTION = "for-review";
export const DEFAULT_PLAYBOOK = "commercial";
export const drafts = createUploads();

export const toneOf = (severity: Severity): Tone =>
  severity === Severity.HIGH ? "danger" : severity === Severity.MEDIUM ? "warning" : "accent";

/** An escalated flag still waits for someone. */
export const isOpen = ({ status }: Flag) => status !== FlagStatus.RESOLVED && status !== FlagStatus.DISMISSED;

/** Without a party, the side of the document's earlier scans is kept. */
export async function scanStored(named: Named, playbook: string, party?: string): Promise<Scan> {
  for await (const { event } of stream(ScanService.method.scanDocument, { ...addressOf(named), playbook, party })) {
    if (event.case === "scan") return event.value;
  }
  throw new ApiError(UNREACHABLE);
}

/** Starts a long run on the gateway, which goes on when this page is closed. */
export async function startScans(named: Named[], playbook: string, party?: string) {
  const documents = named.map(({ document, connection }) => ({ name: document, connection }));
  await call(ScanService.method.scanDocuments, { documents, playbook, party });
  await refresh();
}

/** Stores the files, and then scans those that were stored. */
export async function scanFiles(files: File[], connection: string, playbook: string, party?: string) {
  function scan(...names: string[]) {
    const named = names.map((document) => ({ document, connection }));
    if (named.length) startScans(named, playbook, party).catch((error: Error) => notify(error.message, "danger"));
  }
  const stored = await Promise.all(files.map((file) => drafts.upload(file, { connection }, scan)));
  scan(...stored.filter((name) => name !== undefined));
}

export const uncheckedRules = (scan: Scan) => scan.rules.filter(({ outcome }) => outcome === Outcome.UNCHECKED);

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
