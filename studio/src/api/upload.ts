import type { MessageInitShape } from "@bufbuild/protobuf";
import { Change, DocumentService, State, type Receipt, type UploadHeaderSchema } from "@v1/documents_pb";
import { ApiError, authorization, call, decode, errorOf, pathOf, stream, UNREACHABLE, withFiles } from "./transport";

const { offerDocument, uploadDocument, watchJob } = DocumentService.method;

export type Header = Exclude<MessageInitShape<typeof UploadHeaderSchema>, { $typeName: string }>;
/** `sent` is the share of the bytes, while they are on their way. */
export type Report = (detail: string, sent?: number) => void;

/** Resolves once the document can be searched, and rejects with the cause if it never will be. */
export async function ingest(file: File, where: Header, report: Report, signal?: AbortSignal) {
  const header = { name: file.name, ...where, size: BigInt(file.size) };
  // A file of the wrong kind or size is refused here, before its bytes are sent.
  await call(offerDocument, { header }, signal);
  const body = await withFiles(uploadDocument.input, { piece: { case: "header", value: header } }, [file], (value) => ({
    piece: { case: "data" as const, value },
  }));
  const receipt = await send(body, report, signal);
  const warnings = await finish(receipt.jobId, report, signal).catch((error: ApiError) => {
    if (error.code !== "failed" || receipt.change !== Change.REPLACED) throw error;
    throw new ApiError(`${error.message} The earlier version is still in use.`, error.code);
  });
  return { name: receipt.name, change: receipt.change, warnings: [...receipt.warnings, ...warnings] };
}

/** Waits for a job, and gives its warnings. */
export async function finish(jobId: string, report?: Report, signal?: AbortSignal): Promise<string[]> {
  if (!jobId) return [];
  for await (const { job } of stream(watchJob, { jobId }, signal)) {
    if (job?.state === State.FAILED) throw new ApiError(job.error, "failed");
    if (job?.state === State.READY) return job.warnings;
    report?.(job?.detail || (job?.state === State.QUEUED ? "Queued" : "Reading"));
  }
  throw new ApiError(UNREACHABLE);
}

/** `fetch` does not tell how far an upload is. */
function send(body: Blob, report: Report, signal?: AbortSignal): Promise<Receipt> {
  signal?.throwIfAborted();
  return new Promise((resolve, reject) => {
    const upload = new XMLHttpRequest();
    upload.open("POST", pathOf(uploadDocument));
    upload.setRequestHeader("authorization", authorization());
    upload.upload.onprogress = (event) => report("Uploading", event.loaded / event.total);
    upload.onloadend = () => {
      if (upload.status === 200) resolve(decode(uploadDocument.output, upload.responseText).receipt!);
      else reject(errorOf(upload.responseText));
    };
    signal?.addEventListener("abort", () => upload.abort());
    upload.send(body);
  });
}
