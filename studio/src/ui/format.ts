import { timestampDate, type Timestamp } from "@bufbuild/protobuf/wkt";

const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const ACRONYMS = /\b(llm|rrf|mmr|cel|id|ip|doi|nda|mfn)\b/gi;

export const moment = (time?: Timestamp) => (time ? MOMENT.format(timestampDate(time)) : "");

export function count(number: number | bigint, one: string, many = `${one}s`) {
  return `${number.toLocaleString()} ${Number(number) === 1 ? one : many}`;
}

export function size(bytes: number | bigint) {
  const kilobytes = Number(bytes) / 1024;
  return kilobytes < 1000 ? `${Math.ceil(kilobytes)} KB` : `${(kilobytes / 1024).toFixed(1)} MB`;
}

export function duration(milliseconds: number) {
  if (milliseconds >= 1000) return `${(milliseconds / 1000).toFixed(1)} s`;
  return `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms`;
}

/** "run_llm" becomes "Run LLM". */
export function spoken(name = "") {
  const words = name
    .toLowerCase()
    .replaceAll(/[_.-]/g, " ")
    .replace(ACRONYMS, (word) => word.toUpperCase());
  return (words.charAt(0).toUpperCase() + words.slice(1)).replace(/\b(top) ([kn])\b/i, "$1-$2");
}

/** The local day, as YYYY-MM-DD. */
export const today = () => new Date().toLocaleDateString("sv");

/** Where in a document something stands. */
export function place({ page, section }: { page?: number; section?: string }) {
  return [page && `Page ${page}`, section?.replaceAll(" > ", " › ")].filter(Boolean).join(" · ");
}
