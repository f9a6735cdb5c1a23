import { useState } from "react";
import { navigate } from "../shell/route";
import { Button } from "../ui/Button";
import { count } from "../ui/format";
import { startResearch } from "./run";

/** The papers that the user has put in (true) or left out (false), by name, until the report is built again. */
export interface Choices {
  made: Map<string, boolean>;
  toggle: (name: string, included: boolean) => void;
}

export function useChoices(): Choices {
  const [made, setMade] = useState(new Map<string, boolean>());
  function toggle(name: string, included: boolean) {
    const next = new Map(made);
    if (!next.delete(name)) next.set(name, included);
    setMade(next);
  }
  return { made, toggle };
}

interface ChoiceProps {
  choices: Choices;
  title: string;
  doi?: string;
  included: boolean;
}

export function Choice({ choices, title, doi, included }: ChoiceProps) {
  const name = doi || title;
  const verb = included ? "Include" : "Exclude";
  return (
    <label className="row small muted">
      <input
        type="checkbox"
        aria-label={`${verb} ${title}`}
        checked={choices.made.has(name)}
        onChange={() => choices.toggle(name, included)}
      />
      {verb}
    </label>
  );
}

export function BuildAgain({ id, topic, choices }: { id: string; topic: string; choices: Choices }) {
  if (!choices.made.size) return null;
  const named = (included: boolean) => [...choices.made].filter(([, is]) => is === included).map(([name]) => name);
  function build() {
    void startResearch({ topic, basedOn: id, include: named(true), exclude: named(false) }, []);
    navigate("research");
  }
  return (
    <Button tone="primary" onClick={build}>
      Build again with {count(choices.made.size, "change")}
    </Button>
  );
}
