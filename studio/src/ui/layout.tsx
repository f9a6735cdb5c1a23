import { ArrowLeft, ChevronRight } from "lucide-react";
import { useState, type ComponentProps, type ReactNode } from "react";
import { IconButton } from "./Button";

export function PageHeader({ title, lead, children }: { title: string; lead?: ReactNode; children?: ReactNode }) {
  return (
    <header className="page-header">
      <title>{`${title} · Citebus`}</title>
      <div className="grow">
        <h1 className="clip" title={title}>
          {title}
        </h1>
        {lead && <p className="muted">{lead}</p>}
      </div>
      {children}
    </header>
  );
}

export function Section({
  title,
  lead,
  actions,
  children,
}: {
  title: string;
  lead?: string;
  actions?: ReactNode;
  children: ReactNode;
}) {
  return (
    <section className="stack" aria-label={title}>
      <div className="row">
        <div className="grow">
          <h2>{title}</h2>
          {lead && <p className="muted">{lead}</p>}
        </div>
        {actions}
      </div>
      {children}
    </section>
  );
}

/** A column with an empty name holds each row's buttons. */
export function Table({ label, columns, children }: { label: string; columns: ReactNode[]; children: ReactNode }) {
  return (
    <div className="card table" role="group" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map((column, index) => (
              <th key={index} scope="col">
                {column || <span className="unseen">Actions</span>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

/** Its content is made only while it is open. */
export function Disclosure({ title, note, children }: { title: string; note?: ReactNode; children: ReactNode }) {
  const [open, setOpen] = useState(false);
  return (
    <details className="disclosure" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight />
        <span className="nowrap">{title}</span>
        <span className="clip muted">{note}</span>
      </summary>
      {open && <div className="disclosure-body">{children}</div>}
    </details>
  );
}

/** The header of one thing's page, with the way back to the list. */
export function DetailHeader({
  back,
  onBack,
  ...header
}: ComponentProps<typeof PageHeader> & { back: string; onBack: () => void }) {
  return (
    <div className="detail-header">
      <IconButton icon={ArrowLeft} label={back} onClick={onBack} />
      <PageHeader {...header} />
    </div>
  );
}

export function Figures({ figures }: { figures: Record<string, string | number | bigint> }) {
  return (
    <dl className="figures">
      {Object.entries(figures).map(([name, value]) => (
        <div key={name} className="card padded">
          <dt className="eyebrow">{name}</dt>
          <dd className="clip" title={String(value)}>
            {value.toLocaleString()}
          </dd>
        </div>
      ))}
    </dl>
  );
}
