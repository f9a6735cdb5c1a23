import { ArrowDown, ArrowUp } from "lucide-react";

interface Props {
  title: string;
  /** Absent unless the table is sorted by this column. */
  descending?: boolean;
  onClick: () => void;
}

export function SortHeading({ title, descending, onClick }: Props) {
  return (
    <button type="button" className="row sorter" onClick={onClick}>
      {title}
      {descending === true && <ArrowDown aria-label="descending" role="img" />}
      {descending === false && <ArrowUp aria-label="ascending" role="img" />}
    </button>
  );
}
