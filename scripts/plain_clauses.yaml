# Training sentences in short, present-day and British drafting, of which CUAD's older American filings have little.
# A language model wrote and labelled them. A key names the types that its sentences have, with spaces between.
# Those under "none" come close to a type and are of none.
expiration_date:
  - This Agreement begins on 1 June 2024 and lasts for two years.
  - The initial term is 24 months from the Effective Date.
  - The contract runs from 1 January 2026 until 31 December 2028.
  - This Agreement expires on 30 September 2027.
  - The subscription starts on the Start Date and continues for an Initial Period of twelve months.
  - This agreement comes into force on signature and stays in force until either party ends it.
  - The Term is three (3) years from the date of this Agreement.
  - Unless ended earlier, this Contract ends on the fifth anniversary of the Commencement Date.
renewal_term:
  - After that it renews for one year at a time.
  - The subscription will auto-renew for further 12-month periods.
  - At the end of the Initial Term this Agreement renews automatically for successive two-year terms.
  - The Customer may extend the contract once, by up to twelve months.
  - This Agreement then rolls over from year to year.
  - This Agreement shall automatically renew for successive terms of three (3) years.
renewal_term notice_period_to_terminate_renewal:
  - The Agreement renews automatically for another year unless either party gives at least 60 days' notice before the term ends.
  - It then continues for further periods of 12 months unless a party tells the other in writing, three months before the renewal date, that it does not want to renew.
  - Each Order renews for the same length of time unless the Customer cancels at least thirty days before it expires.
  - This Agreement shall renew for successive one (1) year terms unless either party gives ninety (90) days' written notice of non-renewal.
  - The term extends automatically by two years if neither party has objected 120 days before its end.
notice_period_to_terminate_renewal:
  - Either party can stop a renewal by giving 90 days' notice before the current term ends.
  - Notice of non-renewal must be given at least four months before the renewal date.
  - To prevent renewal, the Customer must notify the Supplier no later than 45 days before the end of the term.
governing_law:
  - English law governs this Agreement.
  - This Contract is subject to German law.
  - The laws of Singapore apply to this Agreement and to any non-contractual obligation that arises from it.
  - This Agreement is governed by Scots law, and the Scottish courts have jurisdiction.
  - "Governing law: the State of Texas."
  - These terms are governed by the law of Ireland.
most_favored_nation:
  - The Supplier will not charge the Customer more than it charges any other customer for similar volumes.
  - If the Supplier offers a lower price to anyone else, it must offer the Customer the same price.
  - The Customer is entitled to most favoured customer pricing, and to terms no less favourable than those given to any third party.
non_compete:
  - The Supplier must not compete with the Customer in the Territory during the term and for two years afterwards.
  - For 12 months after termination the Consultant shall not work for, or have an interest in, any competing business.
  - The Distributor may not make, sell or promote products that compete with the Products.
  - The Customer shall not develop or operate a competing service anywhere in Europe.
  - During the Term and for five (5) years thereafter, Vendor shall not engage in any business that competes with Company.
  - The Agent undertakes not to carry on, directly or indirectly, a business in competition with the Principal.
exclusivity:
  - The Customer must buy all its requirements for the Goods exclusively from the Supplier.
  - The Supplier is the Customer's sole and exclusive provider of the Services.
  - The Company appoints the Reseller as its exclusive reseller in the Territory, and will appoint no other.
  - During the term the Customer shall not obtain the same or similar services from any other supplier.
  - The Manufacturer will supply the Products only to the Buyer, and to nobody else.
no_solicit_of_customers:
  - For a year after this Agreement ends, the Contractor must not approach or entice away any client of the Company.
  - The Reseller shall not solicit the Supplier's customers for its own services.
  - Neither party may canvass or solicit business from the other's customers or clients.
no_solicit_of_employees:
  - Neither party may poach or hire the other's staff during the term or for six months after it.
  - The Customer must not solicit or entice away any employee of the Supplier.
  - The Recipient will not recruit or offer employment to the Discloser's personnel for 18 months.
non_disparagement:
  - Neither party will make disparaging or derogatory statements about the other.
  - The Consultant must not say or publish anything that damages the Company's reputation.
termination_for_convenience:
  - The Customer may end this Agreement at any time, for any reason, on 30 days' notice.
  - Either party can cancel without giving a reason by three months' written notice.
  - The Supplier may terminate this Contract for convenience at any time with immediate effect.
  - After the first year, either side may bring the contract to an end on not less than six months' notice.
  - Vendor may terminate this Agreement without cause upon five (5) days' notice.
rofr_rofo_rofn:
  - The Distributor has a right of first refusal over any new product.
  - Before selling the shares to anyone else, the Seller must first offer them to the Buyer on the same terms.
change_of_control:
  - The Supplier may terminate this Agreement if the Customer undergoes a change of control.
  - The Supplier must tell the Customer of any change in its control or ownership, and the Customer may then end the contract.
  - If either party is acquired by, or merges with, a third party, the other may terminate on notice.
  - A change of control of the Licensee needs the Licensor's prior written consent.
anti_assignment:
  - The Customer may not assign or transfer this Agreement without the Supplier's consent.
  - Neither party can transfer its rights or obligations unless the other agrees in writing.
  - The Supplier must not assign, novate or charge this Contract.
revenue_profit_sharing:
  - The Partner will pay the Company 20% of the net revenue that it earns from the Service.
  - The parties share the profits equally.
price_restrictions:
  - The Supplier may increase its prices only once a year, and by no more than 3%.
  - The fees are fixed for the Initial Term and shall not be increased.
  - No price increase may exceed the rate of inflation for the previous twelve months.
minimum_commitment:
  - The Customer must order at least 10,000 units in each contract year.
  - The Customer commits to a minimum annual spend of £250,000.
  - Buyer shall purchase a minimum of $500,000 of Products each year, or pay the shortfall.
volume_restriction:
  - Use above 500 users is charged at the overage rate.
  - If the Customer exceeds the monthly allowance, additional fees apply.
ip_ownership_assignment:
  - The Supplier assigns to the Customer all intellectual property rights in the Deliverables.
  - All intellectual property that the Consultant creates under this Agreement belongs to the Company.
  - Ownership of the work product, including copyright, vests in the Client when it is created.
  - Customer hereby assigns to Vendor all right, title and interest in any improvements, feedback and inventions.
  - The Customer will own all rights in anything that is developed for it.
joint_ip_ownership:
  - Anything that the parties develop together is owned by them jointly.
  - The parties shall be joint owners, in equal shares, of the intellectual property in the Results.
license_grant:
  - The Supplier grants the Customer a non-exclusive licence to use the Software for its internal business.
  - We give you a licence to access and use the Platform during the subscription.
license_grant non_transferable_license:
  - The Licensor grants the Licensee a non-exclusive, non-transferable licence to use the Materials.
license_grant irrevocable_or_perpetual_license:
  - The Customer grants the Supplier a perpetual, irrevocable, royalty-free licence to use the Data.
  - The Supplier gives the Client a worldwide licence, for ever and without the right to revoke it, to use its background materials.
source_code_escrow:
  - The Supplier will place the source code in escrow, to be released if it becomes insolvent.
post_termination_services:
  - For up to six months after termination, the Supplier shall help to move the services to a new provider.
  - When the contract ends, the Supplier must give exit assistance and hand over the Customer's data.
audit_rights:
  - The Customer may audit the Supplier's records once a year on ten days' notice.
  - The Supplier must let the Customer and its auditors inspect its premises, systems and books.
  - Licensor may audit Licensee's use of the Software at any time.
  - The Company has the right to carry out an audit of the Vendor's compliance with this Agreement.
uncapped_liability:
  - The Supplier's liability under this Agreement is unlimited.
  - Customer's liability for any breach shall not be limited in any way.
  - There is no cap on the Contractor's liability.
  - Neither party limits or excludes its liability for death or personal injury caused by negligence, or for fraud.
  - Nothing in this Contract excludes or limits liability for breach of confidence or under the indemnities.
  - The limit in this clause does not apply to a breach of data protection law.
  - The Vendor shall be liable without limit for all losses and damages arising out of this Agreement.
  - Each party accepts uncapped liability for wilful default.
  - The liability of the Provider shall be unlimited and shall not be subject to any cap.
cap_on_liability:
  - The Supplier's total liability is capped at £1,000,000.
  - Neither party's liability will exceed the fees paid in the previous twelve months.
  - Our liability to you is limited to 125% of the annual charges.
  - The most that either party can recover under this Agreement is EUR 500,000.
  - Neither party is liable for loss of profit, or for indirect or consequential loss.
  - The maximum aggregate liability of Vendor shall be $50,000.
  - Liability is capped at USD 75,000.
  - Each party's liability is capped at the annual fee.
  - Liability under this Contract is limited to €250,000.
  - The Provider's liability shall be capped at twelve months' charges.
  - Total liability is subject to a cap of £30,000.
liquidated_damages:
  - For each day of delay the Supplier must pay liquidated damages of £500.
  - If the Customer ends the contract early, it must pay an early termination fee of half the remaining charges.
  - The Contractor shall pay a penalty of EUR 10,000 for each breach.
  - On early termination by the Client, the charges for the rest of the term fall due at once.
  - If the Subscriber cancels before the end of the minimum period, it must pay all remaining subscription fees.
  - Should the Licensee terminate before the Term expires, the unpaid fees for the balance of the Term shall be accelerated and become payable.
  - A Customer who terminates early shall pay an exit fee equal to six months' charges.
  - If the Buyer cancels this Agreement, a cancellation charge of $25,000 is due.
  - Upon termination for convenience, Customer shall pay Provider 100% of the fees that would have been payable for the remainder of the Term.
none:
  - When this Agreement ends, the Customer must pay the charges that have accrued until then.
  - On termination the Buyer shall pay for all work done and goods delivered before the termination date.
  - If the Client terminates, it shall pay only the fees for the services that it has already received.
  - Upon termination, all outstanding invoices for completed services become due and payable.
  - Termination does not affect fees that were due before it.
warranty_duration:
  - The Supplier warrants that the Goods will be free from defects for 12 months after delivery.
  - The warranty lasts for ninety days from acceptance.
insurance:
  - The Supplier must hold public liability insurance of at least £5 million.
  - The Consultant will keep professional indemnity insurance in place for the term and for six years afterwards.
  - Each party shall take out and maintain adequate insurance with a reputable insurer.
  - The Contractor shall insure the equipment for its full value, with cover of not less than EUR 2,000,000 per claim.
  - Vendor shall carry cyber liability insurance of $3,000,000, and show the policy on request.
  - The Carrier shall have cargo insurance for each and every claim.
covenant_not_to_sue:
  - The Licensee must not challenge the validity or ownership of the Licensor's trade marks.
third_party_beneficiary:
  - The Customer's Affiliates may enforce this Agreement as third party beneficiaries.
# Of no type, though they come close.
"":
  - Either party may end this Agreement if the other becomes insolvent.
  - A party may terminate by notice if the other breaches it materially and does not put that right within 14 days.
  - The courts of England have exclusive jurisdiction.
  - Each party shall comply with all applicable laws.
  - The Customer must pay within 30 days of the invoice date.
  - Each party keeps the intellectual property that it owned before.
  - Nothing in this Agreement transfers any intellectual property rights.
  - The appointment is non-exclusive, and the Customer may use other suppliers.
  - Nothing in this Agreement stops either party from competing with the other.
  - Nobody other than the parties has any right to enforce this Agreement.
  - The Supplier shall indemnify the Customer against all losses that arise from a third party's claim.
  - The duty of confidence lasts for three years after disclosure.
  - Neither party is liable for a delay that is caused by events beyond its control.
  - Notices must be in writing, and take effect two working days after posting.
  - The Supplier shall keep accurate records for six years.
