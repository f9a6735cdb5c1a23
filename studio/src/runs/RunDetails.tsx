import type { Quote } from "../source/Source";
import { count, duration } from "../ui/format";
import { Disclosure } from "../ui/layout";
import { Passages } from "./Passages";
import type { Turn } from "./turn";
import { endOf, Waterfall } from "./Waterfall";

/** What a test run retrieved, told the LLM, and spent its time on. */
export function RunDetails({ turn, onOpen }: { turn: Turn; onOpen: (quote: Quote) => void }) {
  const { evidence = [], events = [], finalPrompt, run } = turn;
  return (
    <div className="run-details">
      <Disclosure title="Documents" note={count(evidence.length, "passage")}>
        {evidence.length ? (
          <Passages passages={evidence} onOpen={onOpen} />
        ) : (
          <p className="muted">Nothing was retrieved.</p>
        )}
      </Disclosure>
      <Disclosure title="Final prompt">
        {finalPrompt?.user ? (
          <div className="stack tight">
            <p className="eyebrow">System</p>
            <pre className="well">{finalPrompt.system}</pre>
            <p className="eyebrow">User</p>
            <pre className="well">{finalPrompt.user}</pre>
          </div>
        ) : (
          <p className="muted">This run built no prompt.</p>
        )}
      </Disclosure>
      <Disclosure title="Trace" note={`${duration(endOf(events))} · ${count(run?.llmCalls ?? 0, "LLM call")}`}>
        <Waterfall events={events} traceId={turn.traceId} />
      </Disclosure>
    </div>
  );
}
