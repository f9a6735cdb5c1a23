import { FileText, X } from "lucide-react";
import { useRef, useState, type ReactNode } from "react";
import { Button } from "./Button";

/** Saves a file. It has no type, so that a browser never shows it as a page of this origin. */
export function download(name: string, ...parts: BlobPart[]) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

interface PickerProps {
  onFiles: (files: File[]) => void;
  multiple?: boolean;
  children: (open: () => void) => ReactNode;
}

export function FilePicker({ onFiles, multiple, children }: PickerProps) {
  const [input, setInput] = useState<HTMLInputElement | null>(null);
  return (
    <>
      {children(() => input?.click())}
      <input
        ref={setInput}
        type="file"
        hidden
        multiple={multiple}
        onChange={({ target }) => {
          onFiles([...(target.files ?? [])]);
          // Or else the same file could not be picked twice.
          target.value = "";
        }}
      />
    </>
  );
}

interface DropProps {
  onFiles: (files: File[]) => void;
  label: string;
  className: string;
  disabled?: boolean;
  children: ReactNode;
}

/** An area that takes dropped files, and the files of dropped folders under their paths. */
export function DropArea({ onFiles, label, className, disabled, children }: DropProps) {
  const [over, setOver] = useState(false);
  const ref = useRef<HTMLDivElement>(null);
  return (
    <div
      ref={ref}
      className={`drop-area ${className}`}
      onDragOver={(event) => {
        if (disabled || !event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        setOver(true);
      }}
      onDragLeave={(event) => setOver(over && ref.current!.contains(event.relatedTarget as Node))}
      onDrop={(event) => {
        if (!over) return;
        event.preventDefault();
        setOver(false);
        void dropped(event.dataTransfer).then(onFiles);
      }}
    >
      {children}
      {over && <div className="drop-veil">{label}</div>}
    </div>
  );
}

async function dropped({ items }: DataTransfer): Promise<File[]> {
  const found = [...items].map(async (item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesIn(entry as FileSystemDirectoryEntry, "") : (item.getAsFile() ?? []);
  });
  return (await Promise.all(found)).flat();
}

async function filesIn(folder: FileSystemDirectoryEntry, path: string): Promise<File[]> {
  const reader = folder.createReader();
  const files: File[] = [];
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (!entries.length) return files;
    for (const entry of entries.filter(({ name }) => !name.startsWith("."))) {
      if (entry.isDirectory) files.push(...(await filesIn(entry as FileSystemDirectoryEntry, `${path}${entry.name}/`)));
      else {
        const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
        files.push(new File([file], path + entry.name));
      }
    }
  }
}

/** A file takes the place of an earlier one of its name. */
export const withAdded = (files: File[], added: File[]) => [
  ...new Map([...files, ...added].map((file) => [file.name, file])).values(),
];

export function AttachedFiles({ files, onChange }: { files: File[]; onChange: (files: File[]) => void }) {
  return files.map((file) => (
    <Button
      key={file.name}
      className="compact"
      aria-label={`Remove ${file.name}`}
      icon={FileText}
      onClick={() => onChange(files.filter((each) => each !== file))}
    >
      <span className="clip">{file.name}</span>
      <X />
    </Button>
  ));
}
