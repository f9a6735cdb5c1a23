import { useId, type KeyboardEvent, type ReactNode } from "react";

interface Props<T extends string> {
  label: string;
  tabs: readonly (readonly [id: T, label: ReactNode])[];
  value: T;
  onChange: (id: T) => void;
  /** Shown at the end of the row of tabs. */
  actions?: ReactNode;
  children: ReactNode;
}

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

export function Tabs<T extends string>({ label, tabs, value, onChange, actions, children }: Props<T>) {
  const prefix = useId();
  function step(event: KeyboardEvent) {
    const by = STEPS[event.key];
    if (!by) return;
    const [next] = tabs.at((tabs.findIndex(([id]) => id === value) + by) % tabs.length)!;
    onChange(next);
    document.getElementById(prefix + next)?.focus();
  }
  return (
    <div className="tabs">
      <div className="tab-row">
        <div role="tablist" aria-label={label} onKeyDown={step}>
          {tabs.map(([id, text]) => (
            <button
              key={id}
              id={prefix + id}
              type="button"
              role="tab"
              aria-selected={id === value}
              tabIndex={id === value ? 0 : -1}
              onClick={() => onChange(id)}
            >
              {text}
            </button>
          ))}
        </div>
        {actions}
      </div>
      <div role="tabpanel" aria-labelledby={prefix + value} tabIndex={0}>
        {children}
      </div>
    </div>
  );
}

/** A choice between a few ways to show one thing. */
export function Segments<T extends string>({ label, tabs, value, onChange }: Omit<Props<T>, "children">) {
  return (
    <div className="segments" role="group" aria-label={label}>
      {tabs.map(([id, text]) => (
        <button key={id} type="button" aria-pressed={id === value} onClick={() => onChange(id)}>
          {text}
        </button>
      ))}
    </div>
  );
}
