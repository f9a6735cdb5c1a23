# What the second opinion asks about a sentence that may be a clause of a type: a question for the reader, and a
# statement for the entailment model. scripts/train_clauses.py fits their weights, so run it after a change.
# A sentence that bears out `opposite` has the words of the type and is not of it.
expiration_date:
  question: When does the agreement end?
  statement: The agreement lasts for a stated term.
renewal_term:
  question: For how long does the agreement renew?
  statement: The agreement can be renewed or extended.
notice_period_to_terminate_renewal:
  question: How much notice stops the renewal?
  statement: A party can give notice to stop the renewal.
governing_law:
  question: Which law governs the agreement?
  statement: The agreement is governed by the law of a certain place.
most_favored_nation:
  question: Whose terms must be matched?
  statement: A party gets terms as good as those of any other customer.
competitive_restriction_exception:
  question: What is allowed despite the restriction on competing?
  statement: There is an exception to a restriction on competition.
non_compete:
  question: Who may not compete?
  statement: Competition is restricted.
exclusivity:
  question: Who has exclusive rights?
  statement: This text is about exclusive rights.
no_solicit_of_customers:
  question: Whose customers may not be solicited?
  statement: A party must not solicit customers.
no_solicit_of_employees:
  question: Whose employees may not be solicited or hired?
  statement: This text is about soliciting or hiring employees.
non_disparagement:
  question: Who may not be disparaged?
  statement: A party must not harm the other's reputation.
termination_for_convenience:
  question: Who may terminate the agreement without cause?
  statement: The agreement can be terminated without cause.
rofr_rofo_rofn:
  question: Who has a right of first refusal or first offer?
  statement: A party has the first right to buy or negotiate.
change_of_control:
  question: What happens if a party merges or its control changes?
  statement: A merger or change of control has consequences for the agreement.
anti_assignment:
  question: Who may not assign the agreement?
  statement: The agreement may not be assigned without consent.
revenue_profit_sharing:
  question: What share of revenue or profit must be paid?
  statement: A party pays a percentage of revenue or profit.
price_restrictions:
  question: By how much may prices change?
  statement: There is a limit on changing prices.
minimum_commitment:
  question: What is the minimum that must be bought or paid?
  statement: A minimum amount is required.
volume_restriction:
  question: What is the maximum quantity?
  statement: There is a maximum quantity.
ip_ownership_assignment:
  question: To whom is the intellectual property assigned?
  statement: Ownership is transferred.
  opposite: A party keeps its own property.
joint_ip_ownership:
  question: What do the parties own jointly?
  statement: The parties own intellectual property jointly.
license_grant:
  question: Who is granted a license?
  statement: A party grants a license.
non_transferable_license:
  question: Which license cannot be transferred?
  statement: The license is not transferable.
affiliate_license_licensor:
  question: Whose affiliates grant the license?
  statement: A party and its affiliates grant a license.
affiliate_license_licensee:
  question: Whose affiliates may use the license?
  statement: The license extends to affiliates.
unlimited_all_you_can_eat_license:
  question: What may be used without limit?
  statement: A party has an unlimited right to use something.
irrevocable_or_perpetual_license:
  question: Who is granted a perpetual or irrevocable license?
  statement: The license is irrevocable or perpetual.
source_code_escrow:
  question: Where must the source code be deposited?
  statement: Source code is placed in escrow.
post_termination_services:
  question: What must a party do after termination?
  statement: A party has duties after the agreement ends.
audit_rights:
  question: Who may audit or inspect the records?
  statement: A party may audit or inspect the other.
uncapped_liability:
  question: To what does the limit of liability not apply?
  statement: There are exceptions to the limit on liability.
cap_on_liability:
  question: What is liability limited to?
  statement: Liability is limited.
liquidated_damages:
  question: What must be paid for a breach or early termination?
  statement: A party must pay a sum for a breach or for terminating early.
warranty_duration:
  question: How long does the warranty last?
  statement: The warranty lasts for a period of time.
insurance:
  question: Who must maintain insurance?
  statement: A party must have insurance.
covenant_not_to_sue:
  question: What may a party not contest or challenge?
  statement: A party must not challenge the other's rights.
third_party_beneficiary:
  question: Who is a third party beneficiary?
  statement: There is a third party beneficiary.
