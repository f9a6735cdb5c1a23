import { useQuery } from "@tanstack/react-query";
import type { Page } from "@v1/artifacts_pb";
import { DocumentService, type Document } from "@v1/documents_pb";
import { request, stream } from "./transport";

const ATTACHMENTS = "attachments:";

/** How citations, hits and scans name a document. */
export interface Named {
  document: string;
  connection: string;
}

export interface Read {
  document: Document;
  pages: Page[];
  text: string;
}

export const isAttachment = (named: Named) => named.connection.startsWith(ATTACHMENTS);

/** An attachment is read through its conversation. */
export function addressOf(named: Named) {
  return isAttachment(named)
    ? { name: named.document, connection: "", conversationId: named.connection.slice(ATTACHMENTS.length) }
    : { name: named.document, connection: named.connection, conversationId: "" };
}

export function useDocument(named: Named) {
  return useQuery({
    queryKey: ["text", named.connection, named.document],
    meta: { lasting: true },
    // Once it is closed it is read anew, so a delete or a replacement shows.
    gcTime: 0,
    refetchOnWindowFocus: false,
    queryFn: async ({ signal }): Promise<Read> => {
      const pieces = [];
      for await (const piece of stream(DocumentService.method.readDocument, addressOf(named), signal))
        pieces.push(piece);
      return {
        document: pieces[0]!.document!,
        pages: pieces[0]!.pages,
        text: pieces.map((each) => each.text).join(""),
      };
    },
  });
}

export async function readOriginal(named: Named, signal?: AbortSignal): Promise<Blob> {
  const { name, connection, conversationId } = addressOf(named);
  const query = new URLSearchParams({ name, connection, conversation_id: conversationId });
  return (await request(`api/documents/original?${query}`, { signal })).blob();
}
