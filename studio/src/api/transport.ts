import {
  create,
  fromJsonString,
  toJsonString,
  type DescMessage,
  type DescMethod,
  type DescMethodServerStreaming,
  type DescMethodUnary,
  type MessageInitShape,
  type MessageShape,
} from "@bufbuild/protobuf";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { expire, useSession } from "./session";
import { inStudioWords } from "./wording";

const PIECE_BYTES = 768 * 1024;
export const UNREACHABLE = "The gateway cannot be reached. Check that Citebus is running, and try again.";

export class ApiError extends Error {
  constructor(
    message: string,
    readonly code = "unavailable",
  ) {
    super(inStudioWords(message));
  }
}

export const pathOf = (method: DescMethod) => `${method.parent.typeName}/${method.name}`;
export const authorization = () => `Bearer ${useSession.getState().key}`;

export function encode<I extends DescMessage>(schema: I, message: MessageInitShape<I>) {
  return toJsonString(schema, create(schema, message));
}

export function decode<O extends DescMessage>(schema: O, json: string) {
  return fromJsonString(schema, json, { ignoreUnknownFields: true });
}

/** The gateway's errors are JSON. Anything else comes from a proxy on the way. */
export function errorOf(body: string): ApiError {
  try {
    const { message = UNREACHABLE, code } = JSON.parse(body) as { message?: string; code?: string };
    if (code === "unauthenticated") expire(message);
    return new ApiError(message, code);
  } catch {
    return new ApiError(UNREACHABLE);
  }
}

function lost(error: unknown): never {
  throw error instanceof TypeError ? new ApiError(UNREACHABLE) : error;
}

export async function request(path: string, init: RequestInit): Promise<Response> {
  const response = await fetch(path, { ...init, headers: { authorization: authorization() } }).catch(lost);
  if (!response.ok) throw errorOf(await response.text());
  return response;
}

export async function call<I extends DescMessage, O extends DescMessage>(
  method: DescMethodUnary<I, O>,
  input: MessageInitShape<I>,
  signal?: AbortSignal,
): Promise<MessageShape<O>> {
  const response = await request(pathOf(method), { method: "POST", body: encode(method.input, input), signal });
  return decode(method.output, await response.text().catch(lost));
}

/** Aborting the signal closes the connection, which stops the work on the server. */
export function stream<I extends DescMessage, O extends DescMessage>(
  method: DescMethodServerStreaming<I, O>,
  input: MessageInitShape<I>,
  signal?: AbortSignal,
) {
  return replies(method, encode(method.input, input), signal);
}

/** The body of a streamed request: its first message, and then each file's bytes in pieces, a message on each line. */
export async function withFiles<I extends DescMessage>(
  schema: I,
  first: MessageInitShape<I>,
  files: File[],
  pieceOf: (data: Uint8Array, name: string) => MessageInitShape<I>,
): Promise<Blob> {
  const lines = [new Blob([encode(schema, first)])];
  for (const file of files) {
    for (let start = 0; !start || start < file.size; start += PIECE_BYTES) {
      const data = new Uint8Array(await file.slice(start, start + PIECE_BYTES).arrayBuffer());
      lines.push(new Blob(["\n", encode(schema, pieceOf(data, start ? "" : file.name))]));
    }
  }
  return new Blob(lines);
}

export async function* replies<O extends DescMessage>(
  method: DescMethod & { output: O },
  body: BodyInit,
  signal?: AbortSignal,
): AsyncGenerator<MessageShape<O>> {
  const response = await request(pathOf(method), { method: "POST", body, signal });
  const events = response.body!.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
  const reader = events.getReader();
  for (;;) {
    const { value } = await reader.read().catch(lost);
    if (!value) return;
    if (value.event === "error") throw errorOf(value.data);
    yield decode<O>(method.output, value.data);
  }
}
