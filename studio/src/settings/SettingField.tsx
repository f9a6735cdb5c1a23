import { toJson, type JsonValue } from "@bufbuild/protobuf";
import { ValueSchema } from "@bufbuild/protobuf/wkt";
import type { SettingInfo } from "@v1/pipelines_pb";
import { Button } from "../ui/Button";
import { LinesField, NumberField, SelectField, Switch, TextArea, TextField, type Choice } from "../ui/fields";
import { spoken } from "../ui/format";
import { ConnectionPicker, DocumentPicker } from "./NamePicker";
import { isObject } from "./values";

interface Props {
  info: SettingInfo;
  /** Undefined while the setting is not given here. */
  own: JsonValue | undefined;
  /** What a shared tool, or the global search settings, give it. */
  inherited: JsonValue | undefined;
  onChange: (value: JsonValue | undefined) => void;
}

const text = (value: JsonValue | undefined) =>
  typeof value === "string" ? value : (JSON.stringify(value ?? undefined) ?? "");

/** What is not of the element's kind stays text, and the server says what is wrong with it. */
function element(kind: string, typed: string): JsonValue {
  if (kind.endsWith("text")) return typed;
  try {
    return JSON.parse(typed) as JsonValue;
  } catch {
    return typed;
  }
}

export function SettingField({ info, own, inherited, onChange }: Props) {
  const { kind, setting } = info;
  const declared = info.defaultValue && toJson(ValueSchema, info.defaultValue);
  // A null takes a setting back to its declared default.
  const usual = own === null ? declared : (inherited ?? declared);
  const value = own ?? usual;
  const label = spoken(info.name.split(".").pop());
  const help = setting?.help.replaceAll("`", "");

  if (kind === "flag") {
    return (
      <div className="field">
        <Switch label={label} checked={value === true} onChange={onChange} />
        <p className="help">{help}</p>
      </div>
    );
  }
  if (kind === "number" || kind === "integer") {
    const { min, max } = setting ?? {};
    const number = own === undefined || own === null ? undefined : Number(own);
    const outside = number !== undefined && (number < (min ?? -Infinity) || number > (max ?? Infinity));
    const range = [min !== undefined && `at least ${min}`, max !== undefined && `at most ${max}`]
      .filter(Boolean)
      .join(" and ");
    return (
      <NumberField
        {...{ label, help, min, max, onChange }}
        step={kind === "integer" ? 1 : "any"}
        value={number}
        placeholder={usual === undefined ? "Not set" : text(usual)}
        error={outside ? `It must be ${range}.` : ""}
      />
    );
  }
  if (kind.startsWith("list of")) {
    const lines = Array.isArray(value) ? value.map(text) : [];
    const change = (typed: string[]) =>
      onChange(typed.length || usual ? typed.map((line) => element(kind, line)) : undefined);
    if (setting?.syntax === "connection")
      return <ConnectionPicker {...{ label, help }} value={lines} onChange={change} />;
    if (setting?.syntax === "document") return <DocumentPicker {...{ label, help }} value={lines} onChange={change} />;
    return <LinesField {...{ label, help }} value={lines} onChange={change} />;
  }
  if (kind.startsWith("map of")) {
    const entries = Object.entries({ ...(isObject(usual) && usual), ...(isObject(own) && own) });
    const entry = (line: string) => {
      const [key = "", ...rest] = line.split("=");
      return [key.trim(), element(kind, rest.join("=").trim())] as const;
    };
    return (
      <LinesField
        {...{ label, help }}
        className="mono"
        placeholder="name = value"
        value={entries.map(([key, each]) => `${key} = ${text(each)}`)}
        onChange={(lines) => onChange(lines.length ? Object.fromEntries(lines.map(entry)) : undefined)}
      />
    );
  }
  if (setting?.choices.length) {
    const choices = setting.choices.map((choice): Choice => [choice, spoken(choice)]);
    if (usual === undefined) choices.unshift(["", "Not set"]);
    return (
      <SelectField
        {...{ label, help, choices }}
        value={text(value)}
        onChange={(choice) => onChange(choice || undefined)}
      />
    );
  }
  const change = (typed: string) => onChange(typed === (usual ?? "") && own !== null ? undefined : typed);
  if (!setting?.placeholders.length && !setting?.syntax)
    return <TextField {...{ label, help }} value={text(value)} onChange={change} />;
  const placeholders = setting.placeholders.map((name) => `{${name}}`);
  const lacking = placeholders.filter((each) => !text(value).includes(each));
  return (
    <div className="long template">
      <TextArea
        label={label}
        className="mono"
        spellCheck={false}
        value={text(value)}
        onChange={change}
        help={placeholders.length ? `${help} It must have ${placeholders.join(" and ")}.` : help}
        error={lacking.length ? `It lacks ${lacking.join(" and ")}.` : ""}
      />
      {placeholders.length > 0 && value !== usual && (
        <Button tone="quiet" className="compact" onClick={() => onChange(undefined)}>
          Restore the default
        </Button>
      )}
    </div>
  );
}
