import { DocumentService, type Document } from "@v1/documents_pb";
import { Crosshair, X } from "lucide-react";
import { useEffect, useState } from "react";
import { usePaged } from "../api/queries";
import type { Turn } from "../runs/turn";
import { Button, IconButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { TextField } from "../ui/fields";
import { Loaded } from "../ui/states";
import { chooseSubject, useChat } from "./store";

const MOST_LISTED = 50;

/** The names of the documents that a turn was about. It is empty for a turn that was about all of them. */
export function aboutOf(turn?: Turn) {
  const { documents = [], total = 0, missing = [] } = turn?.focus ?? {};
  if (total > 2) return `${documents[0]!.name} and ${total - 1} more`;
  return documents.map(({ name }) => name).join(", ") || missing.map(({ words }) => `“${words}”, not found`).join(", ");
}

/** What the next question is about, unless it names something else. */
export function FocusChip({ conversation, turns }: { conversation: string; turns: Turn[] }) {
  const chosen = useChat((chat) => chat.subjects[conversation]);
  const [choosing, setChoosing] = useState(false);
  const latest = turns.findLast((turn) => turn.focus || turn.withheld);
  const about = chosen === "all" ? "" : (chosen?.name ?? aboutOf(latest));
  return (
    <div className="focus-chip row" role="group" aria-label="Subject">
      <Button className="compact" icon={Crosshair} title="Choose a document" onClick={() => setChoosing(true)}>
        <span className="clip">{about ? `About ${about}` : "About all documents"}</span>
      </Button>
      {about && (
        <IconButton icon={X} label="Ask about all documents" onClick={() => chooseSubject(conversation, "all")} />
      )}
      {choosing && (
        <DocumentChoice
          onClose={() => setChoosing(false)}
          onChoose={({ name, connection }) => {
            chooseSubject(conversation, { name, connection });
            setChoosing(false);
          }}
        />
      )}
    </div>
  );
}

const described = ({ profile }: Document) => [profile?.title, ...(profile?.parties ?? [])].filter(Boolean).join(" · ");

function DocumentChoice({ onChoose, onClose }: { onChoose: (document: Document) => void; onClose: () => void }) {
  const [wanted, setWanted] = useState("");
  const listed = usePaged(DocumentService.method.listDocuments, {}, (page) => page.documents);
  const words = wanted.toLowerCase().split(/\s+/);
  const fitting = (listed.data ?? []).filter((document) => {
    const text = `${document.name} ${described(document)}`.toLowerCase();
    return document.versionId && words.every((word) => text.includes(word));
  });
  const { hasNextPage, isFetching, isError, fetchNextPage } = listed;
  useEffect(() => {
    if (fitting.length < MOST_LISTED && hasNextPage && !isFetching && !isError) void fetchNextPage();
  }, [fitting.length, hasNextPage, isFetching, isError, fetchNextPage]);
  return (
    <Dialog title="Ask about one document" onClose={onClose}>
      <div className="dialog-body stack">
        <TextField label="Name, title or party" value={wanted} onChange={setWanted} />
        <Loaded query={listed}>
          {() => (
            <ul className="document-choice">
              {fitting.slice(0, MOST_LISTED).map((document) => (
                <li key={document.id}>
                  <button type="button" onClick={() => onChoose(document)}>
                    <strong className="clip">{document.name}</strong>
                    <span className="clip muted small">{described(document)}</span>
                  </button>
                </li>
              ))}
              {!fitting.length && !hasNextPage && <li className="muted">No document has those words.</li>}
            </ul>
          )}
        </Loaded>
      </div>
    </Dialog>
  );
}
