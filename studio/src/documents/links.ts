import { Relation, type Link } from "@v1/links_pb";
import { today } from "../ui/format";

export const STANDINGS: Partial<Record<Relation, string>> = {
  [Relation.AMENDS]: "Amendment",
  [Relation.DRAFT_OF]: "Unsigned draft",
  [Relation.REPLACED_BY]: "Superseded",
  [Relation.ORDER_UNDER]: "Order",
};

export function described({ document, relation, other }: Link) {
  const name = document?.name;
  if (relation === Relation.AMENDS) return `${name} amends ${other?.name ?? "a contract that was not found"}.`;
  if (relation === Relation.ORDER_UNDER)
    return `${name} is an order under ${other?.name ?? "a contract that was not found"}.`;
  if (relation === Relation.DRAFT_OF) return `${name} is an unsigned draft${other ? ` of ${other.name}` : ""}.`;
  if (relation === Relation.REPLACED_BY && other && other.date > today())
    return `${name} will be superseded by ${other.name} on ${other.date}.`;
  if (relation === Relation.REPLACED_BY)
    return `${name} is superseded by ${other?.name ?? "a document that was not found"}.`;
  return `${name} stands alone.`;
}
