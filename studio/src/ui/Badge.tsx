import type { ReactNode } from "react";

export type Tone = "neutral" | "accent" | "good" | "warning" | "danger" | "llm";

export function Badge({ tone = "neutral", title, children }: { tone?: Tone; title?: string; children: ReactNode }) {
  return (
    <span className={`badge ${tone}`} title={title}>
      {children}
    </span>
  );
}

export function CostBadge({ usesLlm }: { usesLlm?: boolean }) {
  return usesLlm ? (
    <Badge tone="llm" title="Calls the language model, when there is one">
      LLM
    </Badge>
  ) : (
    <Badge title="Calls no language model">LOCAL</Badge>
  );
}
