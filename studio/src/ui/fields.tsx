import { useId, useState, type ComponentProps, type ReactNode } from "react";
import { spoken } from "./format";

export interface Labelled {
  label: string;
  help?: ReactNode;
  error?: string;
}

interface Control {
  id: string;
  "aria-describedby"?: string;
  "aria-invalid": boolean;
}

export function Field({
  label,
  help,
  error,
  long,
  children,
}: Labelled & { long?: boolean; children: (control: Control) => ReactNode }) {
  const id = useId();
  const note = error || help;
  return (
    <div className={`field ${long ? "long" : ""}`}>
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": note ? `${id}-note` : undefined, "aria-invalid": !!error })}
      {note && (
        <p id={`${id}-note`} className={error ? "field-error" : "help"}>
          {note}
        </p>
      )}
    </div>
  );
}

type Props<Tag extends "input" | "textarea" | "select", T> = Labelled &
  Omit<ComponentProps<Tag>, "value" | "onChange"> & { value: T; onChange: (value: T) => void };

export function TextField({ label, help, error, onChange, ...rest }: Props<"input", string>) {
  return (
    <Field {...{ label, help, error }}>
      {(control) => (
        <input autoComplete="off" {...control} {...rest} onChange={(event) => onChange(event.target.value)} />
      )}
    </Field>
  );
}

export function TextArea({ label, help, error, onChange, ...rest }: Props<"textarea", string>) {
  return (
    <Field long {...{ label, help, error }}>
      {(control) => <textarea {...control} {...rest} onChange={(event) => onChange(event.target.value)} />}
    </Field>
  );
}

/** Keeps what is being typed, such as "0." or a blank line, which the value itself has no place for. */
export function useTyped<T>(
  value: T,
  show: (value: T) => string,
  parse: (text: string) => T,
  onChange: (value: T) => void,
) {
  const [typed, setTyped] = useState<string>();
  return {
    value: typed ?? show(value),
    onBlur: () => setTyped(undefined),
    onChange: (text: string) => {
      setTyped(text);
      onChange(parse(text));
    },
  };
}

export function NumberField({ value, onChange, ...rest }: Props<"input", number | undefined>) {
  const typed = useTyped(
    value,
    (number) => String(number ?? ""),
    (text) => (text ? Number(text) : undefined),
    onChange,
  );
  return <TextField type="number" step="any" {...rest} {...typed} />;
}

export function LinesField({ value, onChange, ...rest }: Props<"textarea", string[]>) {
  const parse = (text: string) =>
    text
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);
  const typed = useTyped(value, (lines) => lines.join("\n"), parse, onChange);
  return <TextArea placeholder="One on each line" {...rest} {...typed} />;
}

/** A value and its label, or a text that is both. */
export type Choice = string | readonly [value: string, label: string];

export function Options({ choices }: { choices: readonly Choice[] }) {
  return choices
    .map((choice) => (typeof choice === "string" ? [choice, choice] : choice))
    .map(([value, label]) => (
      <option key={value} value={value}>
        {label}
      </option>
    ));
}

type SelectProps = Props<"select", string> & { choices: readonly Choice[] };

export function SelectField({ label, help, error, onChange, choices, ...rest }: SelectProps) {
  return (
    <Field {...{ label, help, error }}>
      {(control) => (
        <select {...control} {...rest} onChange={(event) => onChange(event.target.value)}>
          <Options choices={choices} />
        </select>
      )}
    </Field>
  );
}

/** For toolbars, where the choice speaks for itself. */
export function Select({ label, onChange, choices, ...rest }: SelectProps) {
  return (
    <select aria-label={label} title={label} {...rest} onChange={(event) => onChange(event.target.value)}>
      <Options choices={choices} />
    </select>
  );
}

interface SwitchProps {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
  hideLabel?: boolean;
  disabled?: boolean;
}

export function Switch({ label, checked, onChange, hideLabel, disabled }: SwitchProps) {
  return (
    <button
      type="button"
      role="switch"
      className="switch"
      aria-checked={checked}
      disabled={disabled}
      onClick={() => onChange(!checked)}
    >
      <span className="switch-track" />
      <span className={hideLabel ? "unseen" : ""}>{label}</span>
    </button>
  );
}

interface ChecksProps extends Labelled {
  choices: string[];
  /** The labels of choices whose order does not matter. */
  names?: Record<string, string>;
  value: string[];
  onChange: (value: string[]) => void;
}

/** Several of some choices, in the order in which they were ticked. */
export function Checks({ label, help, choices, names, value, onChange }: ChecksProps) {
  const toggle = (choice: string) =>
    value.includes(choice) ? value.filter((each) => each !== choice) : [...value, choice];
  return (
    <fieldset className="field long">
      <legend>{label}</legend>
      <div className="row wrap">
        {[...new Set([...choices, ...value])].map((choice) => (
          <label key={choice} className="check">
            <input type="checkbox" checked={value.includes(choice)} onChange={() => onChange(toggle(choice))} />
            {names?.[choice] ?? choice}
            {!names && value.length > 1 && value.includes(choice) && (
              <span className="muted">{value.indexOf(choice) + 1}</span>
            )}
          </label>
        ))}
        {!choices.length && <span className="muted">There are none yet.</span>}
      </div>
      {help && <p className="help">{help}</p>}
    </fieldset>
  );
}

/** A protobuf enum's values, by their numbers, less the unspecified one. */
export function enumChoices(names: Record<number, string>): Choice[] {
  return Object.entries(names)
    .filter(([number]) => Number(number) > 0)
    .map(([number, name]) => [number, spoken(name)]);
}
