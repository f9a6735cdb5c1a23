import { create, fromJson, toJson, type DescMessage, type JsonObject, type MessageShape } from "@bufbuild/protobuf";
import { PipelineService, type SettingInfo } from "@v1/pipelines_pb";
import { useRpc } from "../api/queries";
import { spoken } from "../ui/format";
import { Disclosure } from "../ui/layout";
import { SettingField } from "./SettingField";
import "./settings.css";
import { valueAt, withValue } from "./values";

export const RETRIEVE = "gateway.retrieve";

/** Listing them takes a roll call, so they are kept a while. */
export const useNodeTypes = () =>
  useRpc(PipelineService.method.listNodeTypes, {}, { staleTime: 10_000, meta: { lasting: true } });

interface Props {
  settings: SettingInfo[];
  values?: JsonObject;
  inherited?: JsonObject;
  onChange: (values: JsonObject) => void;
}

/** A form made from a node type's declaration alone, so a custom tool has one too. */
export function SettingsForm({ settings, values = {}, inherited = {}, onChange }: Props) {
  const groups = Map.groupBy(settings, ({ name }) => name.split(".").slice(0, -1).join("."));
  const fields = (infos: SettingInfo[]) => (
    <div className="fields">
      {infos.map((info) => (
        <SettingField
          key={info.name}
          info={info}
          own={valueAt(values, info.name)}
          inherited={valueAt(inherited, info.name)}
          onChange={(value) => onChange(withValue(values, info.name, value))}
        />
      ))}
    </div>
  );
  const nested = [...groups].filter(([group]) => group);
  return (
    <>
      {groups.has("") && fields(groups.get("")!)}
      {nested.length > 0 && (
        <div className="setting-groups">
          {nested.map(([group, infos]) => (
            <Disclosure
              key={group}
              title={spoken(group)}
              note={infos.map(({ name }) => spoken(name.split(".").pop()).toLowerCase()).join(", ")}
            >
              {fields(infos)}
            </Disclosure>
          ))}
        </div>
      )}
    </>
  );
}

interface MessageProps<S extends DescMessage> {
  schema: S;
  settings: SettingInfo[];
  value?: MessageShape<S>;
  onChange: (value: MessageShape<S>) => void;
}

/** For a pipeline's limits and a mode's budget, which are messages of their own. */
export function MessageForm<S extends DescMessage>({ schema, settings, value, onChange }: MessageProps<S>) {
  function change(values: JsonObject) {
    try {
      onChange(fromJson(schema, values));
    } catch {
      // A fraction, or a negative count: the field shows that it is wrong, and the last good value stays.
    }
  }
  const values = toJson(schema, value ?? create(schema), { useProtoFieldName: true }) as JsonObject;
  return <SettingsForm settings={settings} values={values} onChange={change} />;
}
