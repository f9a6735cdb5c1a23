import { create } from "@bufbuild/protobuf";
import { MetadataValueSchema, type MetadataValue } from "@v1/filter_pb";

type Metadata = Record<string, MetadataValue>;

export const METADATA_HELP = "One on each line, such as year = 2025. Filters can then name them.";

function valueOf(text: string): MetadataValue["kind"] {
  if (text === "true" || text === "false") return { case: "flag", value: text === "true" };
  // "007" and "1.10" are kept as they are written.
  if (Number.isFinite(Number(text)) && String(Number(text)) === text) return { case: "number", value: Number(text) };
  return { case: "text", value: /^"(.*)"$/.exec(text)?.[1] ?? text };
}

/** From lines such as `year = 2020`. */
export function parseMetadata(lines: string[]): Metadata {
  const entries = lines.map((line) => {
    const [, key, text] = /^(.+?)\s*=\s*(.*)$/.exec(line) ?? /^(.+?)\s*:\s*(.*)$/.exec(line) ?? [];
    if (key === undefined || text === undefined)
      throw new Error(`Write “${line}” as a key, an equals sign and a value.`);
    return [key, create(MetadataValueSchema, { kind: valueOf(text) })] as const;
  });
  return Object.fromEntries(entries);
}

export function metadataLines(metadata: Metadata): string[] {
  return Object.entries(metadata)
    .map(([key, { kind }]) => {
      const text = String(kind.value);
      return `${key} = ${valueOf(text).value === kind.value ? text : `"${text}"`}`;
    })
    .sort();
}
