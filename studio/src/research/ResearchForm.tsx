import { Paperclip } from "lucide-react";
import { useState } from "react";
import { Button } from "../ui/Button";
import { Checks, NumberField, SelectField, TextField, type Choice } from "../ui/fields";
import { AttachedFiles, DropArea, FilePicker, withAdded } from "../ui/files";
import { Disclosure } from "../ui/layout";
import { startResearch, useResearch } from "./run";

export const PROVIDERS: Record<string, string> = {
  library: "Our documents",
  openalex: "OpenAlex",
  semantic_scholar: "Semantic Scholar",
  arxiv: "arXiv",
  crossref: "Crossref",
  europe_pmc: "Europe PMC",
  pubmed: "PubMed",
};
const STYLES: Choice[] = [
  ["", "Default"],
  ["apa", "APA"],
  ["mla", "MLA"],
  ["chicago", "Chicago"],
];
const LLM_MODES: Choice[] = [
  ["", "Default"],
  ["on", "Use it"],
  ["off", "Do without"],
];

/** Says where the topic will be sent, before it is. */
function reach(files: File[], providers: string[]) {
  if (providers.some((name) => name !== "library"))
    return "The topic is sent to the outside providers that are ticked.";
  if (files.length || providers.length) return "No outside provider is asked.";
  return "With no file and none ticked, the topic is sent to the usual providers: OpenAlex and Semantic Scholar, unless your operator has chosen others.";
}

export function ResearchForm() {
  const [topic, setTopic] = useState("");
  const [files, setFiles] = useState<File[]>([]);
  const [providers, setProviders] = useState<string[]>([]);
  const [papers, setPapers] = useState<number>();
  const [style, setStyle] = useState("");
  const [llmMode, setLlmMode] = useState("");
  const running = useResearch(({ run }) => !!run?.stop);
  const attach = (added: File[]) => setFiles(withAdded(files, added));
  const config = {
    ...(papers && { ranking: { top_k: papers } }),
    ...(style && { citation_export: { style } }),
    ...(llmMode && { llm_mode: llmMode }),
  };
  return (
    <DropArea className="card padded" label="Drop reference files" onFiles={attach}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          void startResearch({ topic, providers, config }, files);
        }}
      >
        <TextField
          label="Topic"
          required
          placeholder="Such as: language models for contract review, since 2020"
          value={topic}
          onChange={setTopic}
        />
        <div className="field">
          <div className="row wrap">
            <FilePicker multiple onFiles={attach}>
              {(open) => (
                <Button icon={Paperclip} onClick={open}>
                  Add reference files
                </Button>
              )}
            </FilePicker>
            <AttachedFiles files={files} onChange={setFiles} />
          </div>
          <p className="help">BibTeX, RIS, CSL-JSON, CSV or JSON Lines, as a reference manager exports them.</p>
        </div>
        <Checks
          label="Providers"
          help={reach(files, providers)}
          choices={Object.keys(PROVIDERS)}
          names={PROVIDERS}
          value={providers}
          onChange={setProviders}
        />
        <Disclosure title="Options">
          <div className="fields">
            <NumberField
              label="Most papers"
              placeholder="Default"
              min={1}
              max={100}
              step={1}
              value={papers}
              onChange={setPapers}
            />
            <SelectField label="Citation style" choices={STYLES} value={style} onChange={setStyle} />
            <SelectField label="Language model" choices={LLM_MODES} value={llmMode} onChange={setLlmMode} />
          </div>
        </Disclosure>
        <div>
          <Button type="submit" tone="primary" busy={running}>
            Start the research
          </Button>
        </div>
      </form>
    </DropArea>
  );
}
