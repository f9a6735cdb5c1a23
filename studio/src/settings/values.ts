import type { JsonObject, JsonValue } from "@bufbuild/protobuf";

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** A setting's name has a dot for each level. */
export function valueAt(values: JsonObject, name: string): JsonValue | undefined {
  return name
    .split(".")
    .reduce<JsonValue | undefined>((level, key) => (isObject(level) ? level[key] : undefined), values);
}

/** With no value the setting is taken out, and so is a group that this empties. */
export function withValue(values: JsonObject, name: string, value: JsonValue | undefined): JsonObject {
  const [key, ...deeper] = name.split(".") as [string, ...string[]];
  const { [key]: old, ...others } = values;
  if (deeper.length) {
    const group = withValue(isObject(old) ? old : {}, deeper.join("."), value);
    value = Object.keys(group).length ? group : undefined;
  }
  return value === undefined ? others : { ...values, [key]: value };
}
