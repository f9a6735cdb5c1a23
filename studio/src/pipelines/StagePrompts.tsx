import type { Prompt } from "@v1/definitions_pb";
import { ArrowDown, ArrowUp, X } from "lucide-react";
import { Badge } from "../ui/Badge";
import { IconButton } from "../ui/Button";
import { Select } from "../ui/fields";
import { spoken } from "../ui/format";
import { Section } from "../ui/layout";

interface Props {
  /** The shared prompts that the stage's tools can take. */
  offered: Prompt[];
  /** The pipeline's prompts, of all stages, in the order that they apply. */
  value: string[];
  onChange: (prompts: string[]) => void;
}

export function StagePrompts({ offered, value, onChange }: Props) {
  const used = value.flatMap((name) => offered.find((prompt) => prompt.name === name) ?? []);
  const unused = offered.filter(({ name }) => !value.includes(name)).map(({ name }) => name);
  function swapper(first?: Prompt, second?: Prompt) {
    if (!first || !second) return undefined;
    const other = { [first.name]: second.name, [second.name]: first.name };
    return () => onChange(value.map((name) => (Object.hasOwn(other, name) ? other[name]! : name)));
  }
  if (!offered.length) return null;
  return (
    <Section title="Shared prompts" lead="This stage's LLM tools are given them from top to bottom.">
      <ol className="stack tight" aria-label="Prompts of this stage">
        {used.map((prompt, index) => {
          const [up, down] = [swapper(used[index - 1], prompt), swapper(prompt, used[index + 1])];
          return (
            <li key={prompt.name} className="card padded row">
              <strong>{prompt.name}</strong>
              <Badge>{spoken(prompt.type)}</Badge>
              <span className="clip grow muted small">{prompt.text}</span>
              <IconButton icon={ArrowUp} label={`Move ${prompt.name} up`} disabled={!up} onClick={up} />
              <IconButton icon={ArrowDown} label={`Move ${prompt.name} down`} disabled={!down} onClick={down} />
              <IconButton
                icon={X}
                label={`Remove ${prompt.name}`}
                onClick={() => onChange(value.filter((name) => name !== prompt.name))}
              />
            </li>
          );
        })}
      </ol>
      {unused.length > 0 && (
        <div>
          <Select
            label="Add a prompt"
            choices={[["", "Add a prompt…"], ...unused]}
            value=""
            onChange={(name) => onChange([...value, name])}
          />
        </div>
      )}
    </Section>
  );
}
