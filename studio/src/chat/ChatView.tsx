import { HistoryService } from "@v1/history_pb";
import { TextQuote, Trash2, Workflow } from "lucide-react";
import { useEffect, useMemo } from "react";
import { queries, useRpc } from "../api/queries";
import { ApiError, call, encode, pathOf } from "../api/transport";
import { Exchange, Transcript } from "../runs/Exchange";
import { Passages } from "../runs/Passages";
import { storedTurn } from "../runs/turn";
import { navigate, useRoute } from "../shell/route";
import { Button, IconButton } from "../ui/Button";
import { Confirm } from "../ui/Dialog";
import { DropArea, withAdded } from "../ui/files";
import { PageHeader } from "../ui/layout";
import { Loaded } from "../ui/states";
import "./chat.css";
import { ChatComposer } from "./ChatComposer";
import { FocusChip } from "./FocusChip";
import { Scanned } from "./Scanned";
import { SidePanel } from "./SidePanel";
import { forget, NEW, send, showSources, useChat } from "./store";
import { TurnFooter } from "./TurnFooter";
import { changeUnsent, useUnsent } from "./unsent";
import { Welcome } from "./Welcome";

const { getConversation, deleteConversation } = HistoryService.method;

export function ChatView() {
  const id = useRoute()[1] ?? NEW;
  const stored = useRpc(getConversation, { id }, { enabled: id !== NEW });
  const asked = useChat((chat) => chat.turns[id]);
  const stop = useChat((chat) => chat.stops[id]);
  // It may have been deleted in another tab.
  const isGone = stored.error instanceof ApiError && stored.error.code === "not_found";
  const turns = useMemo(
    () => (isGone ? [] : (asked ?? stored.data?.turns.map(storedTurn) ?? [])),
    [asked, stored.data, isGone],
  );
  const { files } = useUnsent(id);
  useEffect(() => useChat.setState({ turn: undefined, quote: undefined }), [id]);

  function onSend(question: string) {
    changeUnsent(id, { files: [], problem: undefined });
    void send(id, turns, question, files);
  }
  const exchanges = turns.map((turn, index) => (
    <Exchange key={index} turn={turn} onCite={(citation) => showSources(index, citation)}>
      {turn.run && !turn.answer && !!turn.evidence?.length && (
        <Passages passages={turn.evidence} onOpen={(quote) => showSources(index, quote)} />
      )}
      <TurnFooter
        turn={turn}
        onSources={() => showSources(index)}
        onMore={
          stop || index < turns.length - 1 ? undefined : (offset) => void send(id, turns, turn.question, [], offset)
        }
        onRetry={stop || turn.attachments?.length ? undefined : () => void send(id, turns, turn.question, [])}
      />
    </Exchange>
  ));
  const { attachments = [], conversation } = (!isGone && stored.data) || {};
  return (
    <>
      <DropArea
        className="page chat"
        label="Drop files to attach them"
        onFiles={(added) => changeUnsent(id, { files: withAdded(files, added) })}
      >
        <PageHeader
          title={conversation?.title || turns[0]?.question || "New conversation"}
          lead={attachments.length > 0 && `Attached: ${attachments.join(", ")}`}
        >
          <PanelButtons />
          {id !== NEW && <DeleteButton id={id} />}
        </PageHeader>
        <Transcript turns={turns}>
          {turns.length ? exchanges : id === NEW ? <Welcome /> : <Loaded query={stored}>{() => <Welcome />}</Loaded>}
        </Transcript>
        {attachments.length > 0 && <Scanned conversationId={id} />}
        <ChatComposer
          chip={<FocusChip conversation={id} turns={turns} />}
          conversation={id}
          onSend={onSend}
          onStop={stop}
        />
      </DropArea>
      <SidePanel turns={turns} />
    </>
  );
}

function PanelButtons() {
  const panel = useChat((chat) => chat.panel);
  if (panel) return null;
  return (
    <>
      <Button tone="quiet" icon={TextQuote} onClick={() => showSources()}>
        Sources
      </Button>
      <Button tone="quiet" icon={Workflow} onClick={() => useChat.setState({ panel: "pipeline" })}>
        Pipeline
      </Button>
    </>
  );
}

function DeleteButton({ id }: { id: string }) {
  async function remove() {
    useChat.getState().stops[id]?.();
    await call(deleteConversation, { id });
    navigate("chat");
    forget(id);
    queries.removeQueries({ queryKey: [pathOf(getConversation), encode(getConversation.input, { id })] });
  }
  return (
    <Confirm
      title="Delete this conversation?"
      submit="Delete"
      act={remove}
      trigger={(open) => <IconButton icon={Trash2} label="Delete the conversation" onClick={open} />}
    >
      Its questions, answers and attachments are erased for good.
    </Confirm>
  );
}
