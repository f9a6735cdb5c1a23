import type { Fact } from "@v1/flags_pb";
import type { Contract } from "@v1/scan_pb";

export const COLUMNS: Record<string, (contract: Contract) => Fact | undefined> = {
  parties: ({ terms }) => terms?.parties,
  effective_date: ({ terms }) => terms?.effectiveDate,
  expiry: ({ terms }) => terms?.expiry,
  renewal_term: ({ terms }) => terms?.renewalTerm,
  notice_period: ({ terms }) => terms?.noticePeriod,
  next_renewal: ({ nextRenewal }) => nextRenewal,
  notice_deadline: ({ noticeDeadline }) => noticeDeadline,
  governing_law: ({ terms }) => terms?.governingLaw,
};
