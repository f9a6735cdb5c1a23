name: commercial
description: A first review of a commercial contract, for either side. Copy it and put in your own positions.

rules:
  - id: liability-cap
    description: Liability is limited.
    severity: high
    clause: cap_on_liability
    check: required
    guidance: With no limit, one claim can cost more than the contract earns. Ask for a mutual cap tied to the fees.
    fallback: Each party's total liability under this Agreement shall not exceed the fees paid or payable in the twelve months before the claim arose.
  - id: liability-amount
    description: The limit on liability names an amount.
    severity: medium
    clause: cap_on_liability
    check:
      matches: exceed|limited to|capped at|in excess of|(greater|more) than|maximum|up to
    guidance: Excluding some kinds of loss leaves direct losses open. Add a ceiling.
  - id: uncapped-liability
    description: No liability is left unlimited.
    severity: high
    clause: uncapped_liability
    check: forbidden
    guidance: Accept only what the law will not let a party limit, such as fraud. Give the rest a higher cap of its own.
    fallback: Liability under the indemnities and for breach of confidence shall not exceed three times the annual fees.
  - id: liquidated-damages
    description: There are no fixed damages or exit fees.
    severity: medium
    clause: liquidated_damages
    check: forbidden
    guidance: Check that the sum is a fair estimate of the loss, and that it is the only remedy.

  - id: indemnity
    description: There is an indemnity for third-party claims.
    severity: medium
    clause: indemnity
    check: required
    guidance: Ask for cover against claims that the other side's work or products infringe someone's rights.
    fallback: Each party shall defend and indemnify the other against third-party claims that its materials infringe intellectual property rights.
  - id: indemnity-fault
    description: Nobody indemnifies the other for the other's own fault.
    severity: high
    clause: indemnity
    check:
      lacks: (regardless of|even if|whether or not)[^.;]{0,80}(negligen|fault)
    guidance: Carve out losses that the indemnified party caused.

  - id: automatic-renewal
    description: The contract does not renew by itself.
    severity: medium
    clause: renewal_term
    check:
      lacks: automatic\w*|evergreen|(shall|will) (be )?(renew|extend|continue)\w*[^.;]{0,200}(unless|until)
    guidance: Put the notice deadline in the diary, or ask for renewal by agreement.
    fallback: This Agreement may be renewed by the written agreement of both parties.
  - id: renewal-length
    description: A renewal lasts a year at most.
    severity: medium
    clause: renewal_term
    check: {at_most: 1 year}
    guidance: A missed deadline should not bind you for more than a year.
  - id: renewal-notice
    description: Stopping a renewal takes 90 days' notice at most.
    severity: medium
    clause: notice_period_to_terminate_renewal
    check: {at_most: 90 days}
    guidance: A long notice period is easy to miss. Ask for 30 to 90 days.

  - id: termination-for-cause
    description: The contract can be ended for breach.
    severity: medium
    clause: termination_for_cause
    check: required
    guidance: Each side should be able to leave after a material breach that is not put right.
    fallback: Either party may terminate this Agreement if the other commits a material breach and does not remedy it within 30 days of written notice.
  - id: termination-for-convenience
    description: The contract can be ended without cause.
    severity: low
    clause: termination_for_convenience
    check: required
    guidance: Without this, you are bound for the whole term.
    fallback: Either party may terminate this Agreement for any reason on 90 days' written notice.
  - id: termination-notice
    description: Ending it without cause takes 30 to 180 days' notice.
    severity: low
    clause: termination_for_convenience
    check: {at_least: 30 days, at_most: 180 days}
    guidance: Less leaves no time to find a replacement, and more makes the right worth little.

  - id: assignment
    description: Assignment needs consent.
    severity: medium
    clause: anti_assignment
    check: required
    guidance: Otherwise the contract can pass to anyone, a competitor included.
    fallback: Neither party may assign this Agreement without the other's written consent, which shall not be unreasonably withheld.
  - id: change-of-control
    description: A change of control gives the other side no rights.
    severity: medium
    clause: change_of_control
    check: forbidden
    guidance: It can hold up a sale or a reorganisation. Limit it to acquisition by a direct competitor.

  - id: exclusivity
    description: There is no exclusivity.
    severity: high
    clause: exclusivity
    check: forbidden
    guidance: Accept it only if it is limited in field, place and time, and falls away when targets are missed.
  - id: non-compete
    description: There is no non-compete.
    severity: high
    clause: non_compete
    check: forbidden
    guidance: Strike it, or narrow it to named products for the term alone. Check that it can be enforced.
  - id: most-favoured-terms
    description: There is no promise of most favoured terms.
    severity: medium
    clause: most_favored_nation
    check: forbidden
    guidance: It ties the price of this deal to every other.

  - id: ip-assignment
    description: No intellectual property changes hands.
    severity: high
    clause: ip_ownership_assignment
    check: forbidden
    guidance: Check which way it passes, and that what each side owned before is left out.
    fallback: Each party keeps the intellectual property that it owned before this Agreement or develops apart from it.
  - id: joint-ip
    description: No intellectual property is owned jointly.
    severity: medium
    clause: joint_ip_ownership
    check: forbidden
    guidance: What joint owners may do differs by country. Prefer one owner and a licence.
  - id: perpetual-licence
    description: No licence is perpetual or irrevocable.
    severity: medium
    clause: irrevocable_or_perpetual_license
    check: forbidden
    guidance: It outlives the contract, even after a breach.

  - id: payment-terms
    description: The contract says when payment is due.
    severity: low
    clause: payment_terms
    check: required
    guidance: If money changes hands, name a due date.
    fallback: Each undisputed invoice is due within 30 days of its receipt.
  - id: payment-period
    description: Payment is due within 60 days.
    severity: medium
    clause: payment_terms
    check: {at_most: 60 days}
    guidance: Longer terms strain the seller, and some countries forbid them.
  - id: minimum-commitment
    description: There is no minimum purchase.
    severity: medium
    clause: minimum_commitment
    check: forbidden
    guidance: Check it against the forecast, and what a shortfall costs.

  - id: governing-law
    description: A governing law is chosen.
    severity: high
    clause: governing_law
    check: required
    guidance: Without one, a dispute starts with an argument about whose law applies.
    fallback: This Agreement is governed by the laws of England and Wales.
  - id: governing-law-choice
    description: The governing law is a familiar one.
    severity: low
    clause: governing_law
    check:
      one_of: [England and Wales, New York, Delaware, California]
    guidance: Take local advice, or propose a law on the list.

  - id: audit
    description: Audits need notice.
    severity: low
    clause: audit_rights
    check:
      matches: notice|notif|reasonable (times?|request)|business hours
    guidance: Limit audits to one a year, on notice and in working hours.
  - id: insurance
    description: Insurance is required.
    severity: low
    clause: insurance
    check: required
    guidance: An indemnity is only as good as the means behind it.
    fallback: Each party shall hold insurance that is adequate for its liabilities under this Agreement, and show proof on request.
