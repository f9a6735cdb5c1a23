import { Copy, Crosshair, ListPlus, RotateCcw, TextQuote } from "lucide-react";
import type { Turn } from "../runs/turn";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { place } from "../ui/format";
import { notify } from "../ui/notices";
import { aboutOf } from "./FocusChip";

async function copy({ answer, citations }: Turn) {
  const sources = citations.map(
    (each) => `[${each.number}] ${[each.document, place(each)].filter(Boolean).join(" · ")}`,
  );
  try {
    await navigator.clipboard.writeText([answer, "", ...sources].join("\n").trim());
    notify("The answer and its sources are copied.");
  } catch {
    notify("The browser allows no copying here. Select the text instead.", "danger");
  }
}

interface Props {
  turn: Turn;
  onSources: () => void;
  /** Asks for the rest of a long list, from that offset. */
  onMore?: (offset: number) => void;
  onRetry?: () => void;
}

export function TurnFooter({ turn, onSources, onMore, onRetry }: Props) {
  if (turn.activity || turn.withheld) return null;
  const { run, tally } = turn;
  return (
    <div className="turn-footer row wrap">
      {run && (
        <Button tone="quiet" className="compact" icon={TextQuote} onClick={onSources}>
          Evidence
        </Button>
      )}
      {turn.answer && (
        <Button tone="quiet" className="compact" icon={Copy} onClick={() => void copy(turn)}>
          Copy
        </Button>
      )}
      {(turn.error || turn.stopped) && onRetry && (
        <Button tone="quiet" className="compact" icon={RotateCcw} onClick={onRetry}>
          Ask again
        </Button>
      )}
      {!!tally?.nextOffset && onMore && (
        <Button tone="quiet" className="compact" icon={ListPlus} onClick={() => onMore(tally.nextOffset)}>
          Show more
        </Button>
      )}
      <span className="grow" />
      {!!turn.focus?.total && (
        <Badge tone="accent" title={`About ${aboutOf(turn)}`}>
          <Crosshair />
          <span className="clip">{aboutOf(turn)}</span>
        </Badge>
      )}
      {turn.partial && (
        <Badge tone="warning" title="The run lost a stage.">
          Partial
        </Badge>
      )}
      {run && (
        <span className="muted small">
          {run.pipeline} · revision {run.revision}
          {run.layout && " · live layout"}
        </span>
      )}
    </div>
  );
}
