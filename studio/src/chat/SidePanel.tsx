import { HistoryService } from "@v1/history_pb";
import { ArrowLeft, Maximize2, Minimize2, TextQuote, X } from "lucide-react";
import { lazy, Suspense, useState } from "react";
import { useRpc } from "../api/queries";
import { Passages } from "../runs/Passages";
import type { Turn } from "../runs/turn";
import { endOf, Waterfall } from "../runs/Waterfall";
import { Source } from "../source/Source";
import { IconButton } from "../ui/Button";
import { duration } from "../ui/format";
import { Disclosure } from "../ui/layout";
import { Empty, Failure, Loading } from "../ui/states";
import { Tabs } from "../ui/Tabs";
import { useChat } from "./store";

const Editor = lazy(() => import("../canvas/Editor"));
const TABS = [
  ["sources", "Sources"],
  ["pipeline", "Pipeline"],
] as const;
const close = () => useChat.setState({ panel: undefined });

export function SidePanel({ turns }: { turns: Turn[] }) {
  const { panel, pipeline, quote, turn } = useChat();
  const [filling, setFilling] = useState(false);
  if (!panel) return null;
  const back = (
    <IconButton icon={ArrowLeft} label="All sources" onClick={() => useChat.setState({ quote: undefined })} />
  );
  const actions = (
    <>
      <IconButton
        icon={filling ? Minimize2 : Maximize2}
        label={filling ? "Back beside the chat" : "Fill the window"}
        onClick={() => setFilling(!filling)}
      />
      <IconButton icon={X} label="Close the panel" onClick={close} />
    </>
  );
  return (
    <section
      className={`panel ${filling ? "filling" : "beside"}`}
      aria-label="Sources and pipeline"
      onKeyDown={({ key, target }) => {
        if (key !== "Escape" || (target as Element).closest("dialog, .react-flow")) return;
        if (filling) setFilling(false);
        else close();
      }}
    >
      <Tabs
        label="Panel"
        tabs={TABS}
        value={panel}
        onChange={(id) => useChat.setState({ panel: id })}
        actions={actions}
      >
        {panel === "pipeline" ? (
          <Suspense fallback={<Loading />}>
            <Editor key={`${pipeline} ${filling}`} name={pipeline} />
          </Suspense>
        ) : quote ? (
          <Source key={String(filling)} quote={quote} before={back} />
        ) : (
          <Evidence turn={turns.at(turn ?? -1)} />
        )}
      </Tabs>
    </section>
  );
}

function Evidence({ turn }: { turn?: Turn }) {
  const isStored = !!turn?.run && !turn.events;
  const stored = useRpc(HistoryService.method.getRun, { id: turn?.run?.id }, { enabled: isStored });
  if (isStored && stored.error) return <Failure error={stored.error} retry={stored.refetch} />;
  if ((isStored && !stored.data) || (turn?.activity && !turn.evidence?.length)) return <Loading />;
  const details = stored.data?.run?.details;
  const passages = turn?.evidence ?? details?.evidence?.passages ?? [];
  const events = turn?.events ?? details?.events ?? [];
  if (!turn)
    return (
      <Empty icon={TextQuote} title="No sources yet">
        Ask a question, and the passages behind its answer appear here.
      </Empty>
    );
  return (
    <div className="page-body stack">
      <p className="muted">
        {passages.length ? "The evidence for" : "No passages are on record for"} “{turn.question}”
      </p>
      <Passages passages={passages} onOpen={(quote) => useChat.setState({ quote })} />
      {events.length > 0 && (
        <Disclosure title="Trace" note={duration(endOf(events))}>
          <Waterfall events={events} traceId={turn.traceId} />
        </Disclosure>
      )}
    </div>
  );
}
