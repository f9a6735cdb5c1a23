import { HistoryService } from "@v1/history_pb";
import { Plus } from "lucide-react";
import { usePaged } from "../api/queries";
import { href, navigate, useRoute } from "../shell/route";
import { IconButton } from "../ui/Button";
import { More } from "../ui/states";

export function Conversations() {
  const query = usePaged(HistoryService.method.listConversations, {}, (page) => page.conversations);
  const [view, current] = useRoute();
  const note = query.error
    ? "They could not be loaded."
    : !query.data
      ? "Loading…"
      : query.data.length
        ? ""
        : "None yet.";
  return (
    <nav className="conversations" aria-label="Conversations">
      <div className="row">
        <span className="eyebrow grow">Conversations</span>
        <IconButton icon={Plus} label="New conversation" onClick={() => navigate("chat")} />
      </div>
      {note && <p className="muted small">{note}</p>}
      <ul>
        {query.data?.map(({ id, title }) => (
          <li key={id}>
            <a
              className="clip"
              href={href("chat", id)}
              title={title}
              aria-current={view === "chat" && id === current ? "page" : undefined}
            >
              {title || "Untitled"}
            </a>
          </li>
        ))}
      </ul>
      <More query={query} />
    </nav>
  );
}
