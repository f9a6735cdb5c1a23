import type { Paper } from "@v1/papers_pb";

const MOST_BARS = 16;

/** How many of the papers came out in each year, or in each few years when they span many. */
export function Timeline({ papers }: { papers: Paper[] }) {
  const years = papers.map(({ year }) => year).filter(Boolean);
  const [first, last] = [Math.min(...years), Math.max(...years)];
  if (!(first < last)) return null;
  const span = Math.ceil((last - first + 1) / MOST_BARS);
  const starts = Array.from({ length: Math.floor((last - first) / span) + 1 }, (_, index) => first + index * span);
  const counts = starts.map((start) => years.filter((year) => start <= year && year < start + span).length);
  return (
    <dl className="timeline" aria-label="Papers by year">
      {starts.map((start, index) => (
        <div key={start}>
          <dt>
            {start}
            {span > 1 && "–"}
          </dt>
          <dd>
            {counts[index] || ""}
            <span style={{ height: (56 * counts[index]!) / Math.max(...counts) }} />
          </dd>
        </div>
      ))}
    </dl>
  );
}
