# The types that the shipped model finds. Their names are CUAD's.
expiration_date: {description: When the first term ends., value: duration}
renewal_term: {description: "How the contract renews or is extended, and for how long.", value: duration}
notice_period_to_terminate_renewal: {description: The notice that stops a renewal., value: duration}
governing_law: {description: Whose law governs the contract., value: jurisdiction}
most_favored_nation: {description: A party gets terms as good as any third party's.}
competitive_restriction_exception: {description: "A carve-out from a non-compete, exclusivity or customer non-solicit."}
non_compete: {description: "A party may not compete, or work in some field or place.", value: duration, who: "Who may not compete?"}
exclusivity: {description: "A party must deal only with the other, or has exclusive rights."}
no_solicit_of_customers: {description: A party may not approach the other's customers., value: duration, who: "Who may not solicit?"}
no_solicit_of_employees: {description: A party may not recruit the other's staff., value: duration, who: "Who may not solicit or hire?"}
non_disparagement: {description: A party may not speak ill of the other.}
termination_for_convenience: {description: A party may end the contract without cause., value: duration, who: "Who may terminate?"}
rofr_rofo_rofn: {description: "A right of first refusal, first offer or first negotiation."}
change_of_control: {description: "A merger or sale of a party needs consent or notice, or lets the other terminate."}
anti_assignment: {description: Assigning the contract needs consent or notice., who: "Who may not assign?"}
revenue_profit_sharing: {description: A party pays the other a share of revenue or profit.}
price_restrictions: {description: A limit on raising or lowering prices.}
minimum_commitment: {description: A least amount that a party must buy or pay., value: amount, who: "Who must purchase or pay?"}
volume_restriction: {description: Use above a threshold costs more or needs consent.}
ip_ownership_assignment: {description: Intellectual property that one party makes passes to the other.}
joint_ip_ownership: {description: The parties own intellectual property together.}
license_grant: {description: One party licenses something to the other., who: "Who grants the license?"}
non_transferable_license: {description: The licence cannot be passed on.}
affiliate_license_licensor: {description: The licence takes in the rights of the licensor's affiliates.}
affiliate_license_licensee: {description: The licence extends to the licensee's affiliates.}
unlimited_all_you_can_eat_license: {description: A licence with no limit on use.}
irrevocable_or_perpetual_license: {description: "A licence that cannot be revoked, or never ends."}
source_code_escrow: {description: Source code is held by a third party for release on some event.}
post_termination_services: {description: Duties that begin or go on after the contract ends., value: duration}
audit_rights: {description: A party may inspect the other's records or premises., who: "Who may audit or inspect?"}
uncapped_liability: {description: "Liability has no limit, in general or for some kinds of breach.", who: "Whose liability is not limited?"}
cap_on_liability: {description: "A limit on the amount, the kinds of loss or the time for claims.", value: amount, who: "Whose liability is limited, or who is not liable?"}
liquidated_damages: {description: A fixed sum for a breach or for ending the contract., value: amount, who: "Who must pay?"}
warranty_duration: {description: How long a warranty lasts., value: duration}
insurance: {description: A party must hold insurance., value: amount, who: "Who must maintain insurance?"}
covenant_not_to_sue: {description: "A party may not contest the other's rights, or bring some claim."}
third_party_beneficiary: {description: Someone who is not a party can enforce the contract.}

# Types that are read from the grammar of other clauses.
automatic_renewal: {description: The contract renews unless a party gives notice.}
indemnity_for_own_fault:
  description: A party is indemnified even for its own negligence or fault.
  who: Who must indemnify or hold harmless?

# Types that CUAD lacks, found by their likeness to these examples.
indemnity:
  description: One party must indemnify, defend or hold the other harmless against claims and losses.
  who: Who must indemnify or hold harmless?
  wording: indemnif|indemnity|h[oe]ld.{0,80}harmless
  examples:
    - The Supplier shall indemnify the Customer against all losses, damages, costs and expenses arising from any third-party claim that the Services infringe its rights.
    - Each party agrees to defend, indemnify and hold harmless the other party and its officers, directors, employees and agents from and against any and all claims, liabilities and reasonable attorneys' fees resulting from its breach or negligence.
    - Licensee will keep Licensor fully indemnified and hold it harmless from any liability arising out of its use of the Product.
  counter_examples:
    - The indemnified party shall promptly notify the indemnifying party of the claim and give it control of the defence and settlement.
    - Except for its indemnification obligations, neither party shall be liable for indirect or consequential damages.
    - The sections on confidentiality, indemnification and liability survive termination of this Agreement.
    - The Supplier shall maintain professional indemnity insurance.
payment_terms:
  description: When invoices or fees are due and must be paid.
  value: duration
  who: Who must pay?
  wording: \b(pay|pays|paid|payable|payments?|due|remit\w*|settle\w*)\b.*\b(days?|weeks?|months?|monthly|quarterly|annually|advance|receipt|net \d+)\b|\b(days|net \d+)\b.*\b(pay|payable|remit)\b
  examples:
    - The Customer shall pay each invoice within thirty (30) days of the date of the invoice.
    - All fees are due and payable within 45 days after receipt of a correct invoice.
    - Payment terms are net 60 days.
    - Licensee shall pay the royalties to Licensor within thirty days after the end of each calendar quarter.
    - The fees are payable monthly in advance.
  counter_examples:
    - Either party may terminate this Agreement if the other fails to pay and does not cure within 30 days of notice.
    - Late payments bear interest at 1.5% per month until they are paid.
    - If an audit reveals an underpayment, the difference shall be paid within 30 days.
    - Liability shall not exceed the fees paid in the twelve months before the claim.
termination_for_cause:
  description: A party may terminate the agreement if the other is in material breach or default.
  value: duration
  who: Who may terminate?
  wording: (terminat|cancel|\bend\b).*(breach|default|fail|for cause|violat)|(breach|default|fail|violat).*(terminat|cancel)
  examples:
    - Either party may terminate this Agreement by written notice if the other commits a material breach and fails to remedy it within thirty (30) days.
    - If a party defaults in the performance of any of its obligations and the default is not cured, the non-defaulting party shall have the right to terminate this Agreement.
    - The Company may terminate this Agreement immediately for cause.
  counter_examples:
    - Termination does not affect any right or remedy for a breach that has accrued before it.
    - Neither party is liable for a failure to perform that is caused by force majeure.
