name: our-terms
description: What we look for in a supplier's contract.

rules:
  - id: liability-cap
    description: Liability is limited.
    severity: high
    clause: cap_on_liability
    check: required
    guidance: Ask for a mutual cap that is tied to the fees.
  - id: renewal-length
    description: A renewal lasts a year at most.
    severity: medium
    clause: renewal_term
    check: { at_most: 1 year }
