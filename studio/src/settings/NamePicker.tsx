/** Picks connections or documents from those that there are. A name that is no longer there stays in the list. */
import { AccessService } from "@v1/access_pb";
import { DocumentService } from "@v1/documents_pb";
import { X } from "lucide-react";
import { usePaged, useRpc } from "../api/queries";
import { Button } from "../ui/Button";
import { Checks, SelectField } from "../ui/fields";
import { More } from "../ui/states";

interface Props {
  label: string;
  help?: string;
  value: string[];
  onChange: (names: string[]) => void;
}

export function ConnectionPicker(props: Props) {
  const connections = useRpc(AccessService.method.listConnections, {}).data?.connections ?? [];
  const names = [...connections.map(({ name }) => name), ...props.value];
  return <Checks {...props} choices={names} names={Object.fromEntries(names.map((name) => [name, name]))} />;
}

export function DocumentPicker({ label, help, value, onChange }: Props) {
  const listed = usePaged(DocumentService.method.listDocuments, {}, (page) => page.documents.map(({ name }) => name));
  const offered = [...new Set(listed.data)].filter((name) => !value.includes(name));
  return (
    <div className="long stack tight">
      <SelectField
        label={label}
        help={help}
        choices={[["", value.length ? "Add another…" : "All documents"], ...offered]}
        value=""
        onChange={(name) => onChange([...value, name])}
      />
      <More query={listed} />
      <div className="row wrap">
        {value.map((name) => (
          <Button
            key={name}
            className="compact"
            icon={X}
            aria-label={`Remove ${name}`}
            onClick={() => onChange(value.filter((each) => each !== name))}
          >
            {name}
          </Button>
        ))}
      </div>
    </div>
  );
}
