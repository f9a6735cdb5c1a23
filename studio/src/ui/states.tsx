import { CircleAlert, Info, LoaderCircle, TriangleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { inStudioWords } from "../api/wording";
import { Button } from "./Button";

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className="state">
      <span className="state-icon">
        <Icon />
      </span>
      <p className="state-title">{title}</p>
      {children && <div className="state-text">{children}</div>}
    </div>
  );
}

export function Loading({ label = "Loading" }: { label?: string }) {
  return (
    <div className="state loading" role="status">
      <LoaderCircle className="spin" />
      {label}…
    </div>
  );
}

export function Failure({ error, retry }: { error: Error; retry?: () => unknown }) {
  return (
    <div className="failure" role="alert">
      <Empty icon={CircleAlert} title="This could not be loaded">
        <p>{error.message}</p>
        {retry && <Button onClick={() => retry()}>Try again</Button>}
      </Empty>
    </div>
  );
}

const ICONS = { accent: Info, warning: TriangleAlert, danger: CircleAlert };

export function Callout({ tone = "accent", children }: { tone?: keyof typeof ICONS; children: ReactNode }) {
  const Icon = ICONS[tone];
  return (
    <div className={`callout ${tone}`} role={tone === "danger" ? "alert" : undefined}>
      <Icon />
      <div className="grow">{children}</div>
    </div>
  );
}

export function Problem({ error }: { error?: Error | null }) {
  return error && <Callout tone="danger">{error.message}</Callout>;
}

export function Warnings({ warnings = [] }: { warnings?: string[] }) {
  if (!warnings.length) return null;
  return (
    <Callout tone="warning">
      {warnings.map((warning, index) => (
        <p key={index}>{inStudioWords(warning)}</p>
      ))}
    </Callout>
  );
}

interface Query<T> {
  data: T | undefined;
  error: Error | null;
  refetch: () => unknown;
}

/** Shows a query's data, or else that it is loading or why it failed. */
export function Loaded<T>({ query, children }: { query: Query<T>; children: (data: T) => ReactNode }) {
  // What is on the screen stays through an outage, since it may hold someone's edits.
  const isOutage = query.error && "code" in query.error && query.error.code === "unavailable";
  if (query.error && !(isOutage && query.data !== undefined))
    return <Failure error={query.error} retry={query.refetch} />;
  return query.data === undefined ? <Loading /> : children(query.data);
}

interface Paged {
  hasNextPage: boolean;
  isFetchingNextPage: boolean;
  fetchNextPage: () => unknown;
}

export function More({ query }: { query: Paged }) {
  if (!query.hasNextPage) return null;
  return (
    <Button tone="quiet" className="more" busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
      Show more
    </Button>
  );
}
