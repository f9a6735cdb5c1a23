import { Eraser, FlaskConical } from "lucide-react";
import { Composer } from "../runs/Composer";
import { Exchange, Transcript } from "../runs/Exchange";
import { RunDetails } from "../runs/RunDetails";
import type { Turn } from "../runs/turn";
import type { Quote } from "../source/Source";
import { Button } from "../ui/Button";
import { Empty } from "../ui/states";
import { put, test, useBench } from "./testing";

const NONE: Turn[] = [];

export function TestConversation({ name, onOpen }: { name: string; onOpen: (quote: Quote) => void }) {
  const turns = useBench((bench) => bench.turns[name]) ?? NONE;
  const stop = useBench((bench) => bench.stops[name]);
  return (
    <section className="panel test-conversation" aria-label="Test conversation">
      <div className="panel-header">
        <h2 className="grow">Test conversation</h2>
        <Button
          tone="quiet"
          className="compact"
          icon={Eraser}
          disabled={!turns.length || !!stop}
          onClick={() => put("turns", name, undefined)}
        >
          Clear
        </Button>
      </div>
      <Transcript turns={turns}>
        {turns.map((turn, index) => (
          <Exchange key={index} turn={turn} onCite={onOpen}>
            {!turn.activity && !!turn.events?.length && <RunDetails turn={turn} onOpen={onOpen} />}
          </Exchange>
        ))}
        {!turns.length && (
          <Empty icon={FlaskConical} title="Try the draft">
            A question saves the draft and runs it on the real executor. Nobody else gets it until you apply it.
          </Empty>
        )}
      </Transcript>
      <Composer placeholder="Ask a test question" onSend={(question) => void test(name, question)} onStop={stop} />
    </section>
  );
}
