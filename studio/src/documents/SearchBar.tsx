import { useMutation } from "@tanstack/react-query";
import { QueryService } from "@v1/query_pb";
import { Search, SlidersHorizontal, X } from "lucide-react";
import { useState } from "react";
import { useRole } from "../api/queries";
import { call } from "../api/transport";
import { Passages } from "../runs/Passages";
import type { Options } from "../runs/turn";
import { endOf } from "../runs/Waterfall";
import type { Quote } from "../source/Source";
import { Button, IconButton } from "../ui/Button";
import { NumberField, TextField } from "../ui/fields";
import { count, duration } from "../ui/format";
import { Problem, Warnings } from "../ui/states";
import "./documents.css";
import { SaveSearchSettings } from "./SaveSearchSettings";

/** Searches with the global search settings, under options of its own. */
export function SearchBar({ connection, onOpen }: { connection?: string; onOpen: (quote: Quote) => void }) {
  const { isAdmin } = useRole();
  const [query, setQuery] = useState("");
  const [options, setOptions] = useState<Options>({});
  const [tuning, setTuning] = useState(false);
  const connections = connection ? [connection] : [];
  const search = useMutation({
    mutationFn: () =>
      call(QueryService.method.search, { query, options: { ...options, connections, globalSettings: true } }),
  });
  const set = (change: Options) => setOptions({ ...options, ...change });
  const changed = Object.values(options).filter((value) => value !== undefined && value !== "").length;
  return (
    <div className="search stack tight">
      <form
        role="search"
        className="stack tight"
        onSubmit={(event) => {
          event.preventDefault();
          search.mutate();
        }}
      >
        <div className="row">
          <div className="search-box grow">
            <Search />
            <input
              type="search"
              aria-label="Search the documents"
              placeholder="Search the documents"
              value={query}
              onChange={(event) => setQuery(event.target.value)}
            />
          </div>
          <Button icon={SlidersHorizontal} aria-expanded={tuning} onClick={() => setTuning(!tuning)}>
            Options{changed > 0 && ` (${changed})`}
          </Button>
          <Button type="submit" busy={search.isPending} disabled={!query.trim()}>
            Search
          </Button>
        </div>
        {tuning && (
          <div className="card padded fields">
            <NumberField
              label="Top-k"
              help="How many hits to show."
              placeholder="Default"
              min={1}
              step={1}
              value={options.topK}
              onChange={(topK) => set({ topK })}
            />
            <NumberField
              label="Dense threshold"
              help="The lowest cosine: -1 to 1."
              placeholder="Default"
              min={-1}
              max={1}
              value={options.denseThreshold}
              onChange={(denseThreshold) => set({ denseThreshold })}
            />
            <NumberField
              label="Rerank threshold"
              help="The lowest logit: -30 to 30."
              placeholder="Default"
              min={-30}
              max={30}
              value={options.rerankThreshold}
              onChange={(rerankThreshold) => set({ rerankThreshold })}
            />
            <TextField
              label="Filter"
              help="A condition on metadata."
              className="mono"
              placeholder="year >= 2020"
              value={options.filter ?? ""}
              onChange={(filter) => set({ filter })}
            />
          </div>
        )}
      </form>
      {tuning && isAdmin && (
        <div>
          <SaveSearchSettings options={options} onSaved={() => setOptions({})} />
        </div>
      )}
      <Problem error={search.error} />
      {search.data && (
        <section className="hits stack tight" aria-label="Hits">
          <div className="row">
            <p className="muted grow" role="status">
              {search.data.hits.length
                ? `${count(search.data.hits.length, "hit")} in ${duration(endOf(search.data.stages))}`
                : "Nothing was found. Try other words, or looser options."}
            </p>
            <IconButton icon={X} label="Close the hits" onClick={search.reset} />
          </div>
          <Warnings warnings={search.data.warnings} />
          <Passages passages={search.data.hits} onOpen={onOpen} />
        </section>
      )}
    </div>
  );
}
