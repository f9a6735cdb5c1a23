name: commercial
description: A first review of a commercial contract, for either side or for a named one. Copy it and put in your own positions.

clause_types:
  - name: change_of_terms
    description: The terms may be changed at any time.
    who: Who may change, modify, amend or update the terms?
    wording: (([^s]|[^e]s) (may|can)|right to|entitled to)\b[^.;]{0,70}\b(modify|change|amend|update|revise|vary|alter)\b[\w ,]{0,30}\b(terms|this agreement|the agreement|this contract)\b|(terms|conditions|agreement) (may be|(is|are) subject to) (modified|changed?|amended|updated|revised)[^.;]{0,60}(at any time|discretion|without notice|posting|unilateral)
    examples:
      - The Provider may modify the terms of this Agreement at any time by posting a new version on its website.
      - We reserve the right to change these terms in our sole discretion, and continued use is acceptance of the change.
      - The Supplier may amend this Agreement unilaterally by giving notice to the Customer.
      - The Licensor may update these terms and conditions from time to time.
      - The Vendor may change the terms at any time, and the change takes effect when it is published.
      - The Company reserves the right to revise this Agreement at its discretion, without notice.
    counter_examples:
      - This Agreement may be amended only by a written instrument signed by both parties.
      - The parties may amend this Agreement by mutual written agreement.
      - Either party may change its address for notices under this Agreement.
      - A court may modify the terms of this Agreement to the extent needed to make them enforceable.
  - name: change_of_price
    description: The prices may be changed at any time.
    who: Who may increase, raise, change or adjust the prices?
    wording: (([^s]|[^e]s) (may|can)|right to|entitled to)\b[^.;]{0,70}\b(increase|raise|change|adjust|revise|modify|vary|update)\b[\w ,]{0,30}\b(fees?|prices?|pricing|charges|rates)\b|(fees|prices|charges|rates) (may be|(is|are) subject to) (increased?|changed?|adjusted|revised)[^.;]{0,60}(at any time|discretion|without notice|time to time)
    examples:
      - The Supplier may increase the fees at any time in its sole discretion.
      - The Provider reserves the right to change its prices on thirty days' notice.
      - Prices are subject to change at any time without notice.
      - We may adjust the charges from time to time by notifying you.
      - The Vendor may raise its fees whenever it chooses, on written notice.
    counter_examples:
      - The Supplier may increase the fees once a year by no more than three percent (3%) or the rise in the consumer price index.
      - The parties may adjust the prices by mutual written agreement.
      - The Distributor may set and change its own resale prices to its customers.
  - name: own_use_of_data
    description: A party may use the other's data for its own purposes.
    who: Who may use, sell or share the data?
    wording: \b(may|can|free to|entitled to|(right|licen[cs]e) to)\b[^.;]{0,120}\b((customer|client|subscriber|company|your|personal|user|such)('s)? (data|content)\b[^.;]{0,160}\b(any (\w+ ){0,2}purposes?|own (\w+ )?purposes|train\w*|marketing|advertis\w+|(improv|develop)\w*[^.;]{0,40}(products|services|models))|(sell|moneti[sz]e|commerciali[sz]e|train)\b[^.;]{0,60}\b(customer|client|subscriber|company|your|personal|user)('s)? (data|content)\b)
    examples:
      - The Provider may use Customer Data for any purpose, including to train its machine learning models.
      - The Vendor may sell or share the Client's data with third parties for marketing and advertising.
      - You grant us a licence to use your data and content to develop and improve our products and services.
      - The Supplier may use the Customer's data for its own business purposes.
      - The Customer grants the Vendor the right to use, disclose, sell and commercialise Customer Data.
    counter_examples:
      - The Provider shall use Customer Data only to provide the Services, and for no other purpose.
      - The Supplier shall not sell Customer Data or use it to train models or for any other purpose.
      - The Customer may use the reports and data from the Service for its own internal business purposes.

rules:
  - id: liability-cap
    description: Liability is limited.
    severity: high
    clause: cap_on_liability
    party: us
    or_any_party: true
    check: required
    guidance: With no limit, one claim can cost more than the contract earns. Ask for a mutual cap tied to the fees.
    fallback: Each party's total liability under this Agreement shall not exceed the fees paid or payable in the twelve months before the claim arose.
  - id: liability-amount
    description: The limit on liability names an amount.
    severity: medium
    clause: cap_on_liability
    party: us
    or_any_party: true
    check:
      matches: exceed|limited to|capped at|in excess of|(greater|more) than|maximum|up to
    guidance: Excluding some kinds of loss leaves direct losses open. Add a ceiling.
    fallback: Each party's total liability under this Agreement shall not exceed the fees paid or payable in the twelve months before the claim arose.
  - id: uncapped-liability
    description: No liability is left unlimited.
    severity: high
    clause: uncapped_liability
    check: forbidden
    guidance: Accept only what the law will not let a party limit, such as fraud. Give the rest a higher cap of its own.
    fallback: Despite anything else in this Agreement, a party's total liability for the matters that have no other limit shall not exceed three times the annual fees, except where the law forbids a limit.
    fallback_adds: true
  - id: liquidated-damages
    description: There are no fixed damages or exit fees.
    severity: medium
    clause: liquidated_damages
    check: forbidden
    guidance: Check that the sum is a fair estimate of the loss, and that it is the only remedy.
    fallback: Neither party owes a fixed sum for a breach or for ending this Agreement, and fees are due only for the time until it ends.

  - id: indemnity
    description: There is an indemnity for third-party claims.
    severity: medium
    clause: indemnity
    party: counterparty
    or_any_party: true
    check: required
    guidance: Ask for cover against claims that the other side's work or products infringe someone's rights.
    fallback: Each party shall defend and indemnify the other against third-party claims that its materials infringe intellectual property rights.
  - id: indemnity-fault
    description: Nobody indemnifies the other for the other's own fault.
    severity: high
    when: indemnity
    clause: indemnity_for_own_fault
    party: us
    or_any_party: true
    check: forbidden
    guidance: Carve out losses that the indemnified party caused.
    fallback: Despite anything else in this Agreement, no indemnity covers a loss to the extent that the indemnified party caused it.
    fallback_adds: true
  - id: one-sided-indemnity
    description: We indemnify only if the counterparty does too.
    severity: high
    clause: indemnity
    party: us
    check: mutual
    guidance: Each side should answer for the claims that it causes.
    fallback: Each party shall defend and indemnify the other against third-party claims that its materials infringe intellectual property rights.

  - id: automatic-renewal
    description: The contract does not renew by itself.
    severity: medium
    when: renewal_term
    clause: automatic_renewal
    check: forbidden
    guidance: Put the notice deadline in the diary, or ask for renewal by agreement.
    fallback: This Agreement does not renew automatically. It may be renewed by the written agreement of both parties.
  - id: renewal-length
    description: A renewal lasts a year at most.
    severity: medium
    clause: renewal_term
    check: {at_most: 1 year}
    guidance: A missed deadline should not bind you for more than a year.
    fallback: This Agreement renews for one year at a time, unless either party gives 60 days' written notice before the current term ends.
  - id: renewal-notice
    description: Stopping a renewal takes 90 days' notice at most.
    severity: medium
    when: automatic_renewal
    clause: notice_period_to_terminate_renewal
    check: {at_most: 90 days}
    guidance: A long notice period is easy to miss. Ask for 30 to 90 days.
    fallback: Either party may prevent a renewal by giving 60 days' written notice before the current term ends.

  - id: termination-for-cause
    description: The contract can be ended for breach.
    severity: medium
    clause: termination_for_cause
    party: us
    or_any_party: true
    check: required
    guidance: Each side should be able to leave after a material breach that is not put right.
    fallback: Either party may terminate this Agreement if the other commits a material breach and does not remedy it within 30 days of written notice.
  - id: termination-for-convenience
    description: The contract can be ended without cause.
    severity: low
    clause: termination_for_convenience
    party: us
    or_any_party: true
    check: required
    guidance: Without this, you are bound for the whole term.
    fallback: Either party may terminate this Agreement for any reason on 90 days' written notice.
  - id: one-sided-termination
    description: The counterparty can leave without cause only if we can too.
    severity: high
    clause: termination_for_convenience
    party: counterparty
    check: mutual
    guidance: Otherwise the term binds us alone.
    fallback: Either party may terminate this Agreement for any reason on 90 days' written notice.
  - id: termination-notice
    description: Ending it without cause takes 30 to 180 days' notice.
    severity: low
    clause: termination_for_convenience
    check: {at_least: 30 days, at_most: 180 days}
    guidance: Less leaves no time to find a replacement, and more makes the right worth little.
    fallback: Either party may terminate this Agreement for any reason on 90 days' written notice.

  - id: one-sided-changes
    description: The counterparty cannot change the terms by itself.
    severity: high
    clause: change_of_terms
    party: counterparty
    or_any_party: true
    check: forbidden
    guidance: Whatever is agreed today could be rewritten tomorrow. Ask for changes in writing, signed by both.
    fallback: This Agreement may be changed only in writing, signed by both parties.
  - id: one-sided-prices
    description: The counterparty cannot raise the price as it likes.
    severity: high
    clause: change_of_price
    party: counterparty
    or_any_party: true
    check: forbidden
    guidance: Ask for fixed prices, or for a yearly rise with a ceiling and a right to leave.
    fallback: The prices may be increased only at a renewal, on 90 days' written notice, and by no more than 3% a year.
  - id: data-use
    description: The counterparty does not use our data for its own purposes.
    severity: high
    clause: own_use_of_data
    party: counterparty
    or_any_party: true
    check: forbidden
    guidance: Limit it to providing the service. Selling data and training models on it cannot be undone.
    fallback: Each party shall use the other's data only to perform this Agreement, and shall not sell it or train models on it.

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
    fallback: Despite anything else in this Agreement, a change of control of a party needs no consent and gives no right to terminate, unless the acquirer is a direct competitor of the other party.
    fallback_adds: true

  - id: exclusivity
    description: There is no exclusivity.
    severity: high
    clause: exclusivity
    check: forbidden
    guidance: Accept it only if it is limited in field, place and time, and falls away when targets are missed.
    fallback: The rights and obligations in this Agreement are not exclusive, and each party may deal with anyone else.
  - id: non-compete
    description: There is no non-compete.
    severity: high
    clause: non_compete
    party: us
    or_any_party: true
    check: forbidden
    guidance: Strike it, or narrow it to named products for the term alone. Check that it can be enforced.
    fallback: Nothing in this Agreement prevents either party from competing with the other.
  - id: most-favoured-terms
    description: There is no promise of most favoured terms.
    severity: medium
    clause: most_favored_nation
    check: forbidden
    guidance: It ties the price of this deal to every other.
    fallback: The terms that a party gives to others do not change the terms of this Agreement.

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
    fallback: Each party owns the intellectual property that it creates, and licenses it to the other as far as this Agreement requires.
  - id: perpetual-licence
    description: No licence is perpetual or irrevocable.
    severity: medium
    clause: irrevocable_or_perpetual_license
    check: forbidden
    guidance: It outlives the contract, even after a breach.
    fallback: Despite anything else in this Agreement, each licence that it grants ends when this Agreement ends.
    fallback_adds: true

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
    fallback: Each undisputed invoice is due within 30 days of its receipt.
  - id: minimum-commitment
    description: There is no minimum purchase.
    severity: medium
    clause: minimum_commitment
    check: forbidden
    guidance: Check it against the forecast, and what a shortfall costs.
    fallback: Neither party is obliged to buy or pay for any minimum quantity or amount.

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
    fallback: This Agreement is governed by the laws of England and Wales.

  - id: audit
    description: Audits need notice.
    severity: low
    clause: audit_rights
    check:
      matches: notice|notif|reasonable (times?|request)|business hours
    guidance: Limit audits to one a year, on notice and in working hours.
    fallback: An audit takes place at most once a year, on 30 days' written notice and during business hours.
  - id: insurance
    description: Insurance is required.
    severity: low
    clause: insurance
    party: counterparty
    or_any_party: true
    check: required
    guidance: An indemnity is only as good as the means behind it.
    fallback: Each party shall hold insurance that is adequate for its liabilities under this Agreement, and show proof on request.
