# What the intent classifier learns from. All of it is model-written for this project.
# The focus stage has already put "the agreement" in place of a document's name.

# By topic, which is a clause type or a group of them:
#   called  names for such a clause, which go into the `frames` below
#   does    what a contract with one does, for the frames of lists
#   asked   whole questions about one contract
topics:
  governing_law:
    called: [governing law, choice of law, applicable law]
    does: [are subject to Ohio law, are under French law, use the laws of Ontario, choose English law, fall under the law of Florida]
    asked:
      - Which law is applicable here?
      - Which laws apply to it?
      - Which state's law applies to the agreement?
      - Under whose laws is it construed?
      - What is the governing jurisdiction of the agreement?
      - Is the agreement under English law?
      - Is it governed by the laws of Nevada?
      - Which legal system controls the agreement?
      - Which country's laws would a court use?
      - What law is the agreement subject to?
      - What law governs?
  expiration_date:
    called: [term, expiry date, end date, initial term, contract duration]
    does: [state when they end, have a fixed term, expire next year, end before June 2030, run out soon]
    asked:
      - How long is it valid for?
      - What is the last day of the agreement?
      - When does the agreement come to an end?
      - On what date will it expire?
      - When do the agreements expire?
      - How long is the term of the agreement?
      - How long does the agreement last?
      - Until when is it in force?
      - For how many years does the agreement run?
      - When is the agreement up?
      - What is the term?
      - When does it terminate?
      - Has the agreement lapsed yet?
      - How long are we tied in for?
  renewal_term:
    called: [renewal, automatic renewal, evergreen clause, extension option]
    does: [renew by themselves, auto-renew, roll over, can be extended]
    asked:
      - Does it continue for further periods?
      - Will it go on if nobody cancels?
      - Does the term get extended for another twelve months?
      - Will the agreement roll over at the end of the term?
      - Does it auto-renew?
      - How long is each renewal period?
      - Can the agreement be extended?
      - What happens when the initial term runs out?
      - Is it renewed automatically each year?
      - Does the agreement carry on after the first term?
      - Is there an option to renew?
  notice_period_to_terminate_renewal:
    called: [notice of non-renewal, non-renewal notice period]
    does: [need notice to stop them renewing]
    asked:
      - How much notice stops the agreement from renewing?
      - By when must we say that we don't want to renew?
      - What notice is needed to prevent automatic renewal?
      - How do we opt out of the renewal?
      - How many days before expiry must we give notice not to renew?
  termination_for_convenience:
    called: [termination for convenience, termination without cause, early exit right, break clause]
    does: [can be ended at will, may be cancelled for any reason, let us walk away on notice, allow termination without cause]
    asked:
      - May a party terminate without giving grounds?
      - Can we pull out whenever we like?
      - May either side end the agreement for no reason?
      - Can we get out of it early?
      - Can we walk away from the agreement at any time?
      - Is the agreement terminable at will?
      - Can it be cancelled just by giving notice?
      - How much notice do we have to give to terminate?
      - What is the notice period for ending the agreement?
      - How many days' notice does it take to cancel the agreement?
      - Do we need a reason to terminate?
      - Can the Customer exit the agreement without a breach?
      - What is the notice period?
  termination_for_cause:
    called: [termination for cause, termination for breach, cure period]
    does: [can be ended for a material breach, allow termination on default]
    asked:
      - Can we terminate if the other side breaches?
      - What happens on a material breach of the agreement?
      - How many days are there to cure a default?
      - How long is allowed to put a breach right?
      - Can the agreement be ended for non-performance?
      - Can it be terminated for default?
  termination_for_convenience termination_for_cause:
    called: [termination, termination rights]
    asked:
      - How can the agreement be terminated?
      - On what grounds can it be ended?
      - Who may terminate the agreement, and when?
      - In what circumstances can we cancel?
  anti_assignment:
    called: [assignment, anti-assignment clause, restriction on transfer]
    does: [prohibit assigning them, require approval for a transfer, cannot be assigned, can be freely transferred, need consent for an assignment]
    asked:
      - Can we sell or give the agreement to a third party?
      - Is it possible to pass the agreement to another business?
      - Is their approval required before we assign?
      - Can we move the agreement to a group company?
      - Is the agreement transferable?
      - May we assign the agreement to someone else?
      - Is the agreement assignable?
      - Can it be transferred to a third party?
      - Do we need permission to hand the agreement over to another company?
      - Does an assignment need the other party's approval?
      - Can we novate the agreement?
      - Can the Supplier pass its rights and obligations to an affiliate?
      - Does the agreement restrict assigning it?
  change_of_control:
    called: [change of control, change in ownership, merger clause on a takeover]
    does: [are affected if we are sold, can be terminated on a takeover, are triggered by a merger]
    asked:
      - What if one of the parties is bought out?
      - Must we tell them if we are acquired?
      - Does a sale of the business give a right to terminate?
      - What if we are bought by another company?
      - Does a merger affect the agreement?
      - Can they terminate if our ownership changes?
      - Is consent needed if the company is sold?
      - What happens to the agreement if a party is taken over?
      - Would an acquisition of the Supplier trigger anything?
      - What follows if a competitor acquires the other party?
  cap_on_liability:
    called: [liability cap, limitation of liability, exclusion of consequential damages, ceiling on damages]
    does: [cap damages, put a limit on liability, exclude indirect losses]
    asked:
      - How much might we have to pay if things go wrong?
      - Is our exposure limited?
      - Is there a ceiling on what they owe us for a breach?
      - What is the most that we could be liable for?
      - Is there a maximum on damages under the agreement?
      - Is liability capped?
      - Is liability capped in the agreements?
      - How far is the Supplier's liability limited?
      - Does the agreement exclude indirect or consequential loss?
      - What is our maximum exposure under the agreement?
      - How much can be recovered at most?
      - What is the current cap on liability with the Supplier?
      - Does it limit what either side can claim?
  uncapped_liability:
    called: [uncapped liability, unlimited liability, exceptions to the liability cap]
    does: [leave liability unlimited, carve claims out of the cap]
    asked:
      - Which claims fall outside the cap?
      - Is any liability uncapped in the agreement?
      - For what is liability unlimited?
      - What is carved out of the limitation of liability?
  indemnity:
    called: [indemnity, indemnification, hold harmless clause]
    does: [make us indemnify the other side]
    asked:
      - Who indemnifies whom under the agreement?
      - Must the Supplier hold us harmless?
      - Are we indemnified against third-party claims?
      - Do we have to defend them if they are sued?
  audit_rights:
    called: [audit right, right to inspect records, books and records inspection]
    does: [let us audit the other party, allow inspection of the accounts]
    asked:
      - Can we audit them?
      - May the Licensor examine our books and records?
      - Are we allowed to inspect their accounts under the agreement?
      - How often can audits be carried out?
      - Can they send in an auditor?
      - Is there a right to inspect the premises?
      - Does the agreement let either side check the other's records?
  insurance:
    called: [insurance, insurance requirement, required coverage]
    does: [oblige a party to be insured, call for insurance cover]
    asked:
      - What kinds of policy must be kept in force?
      - What coverage limits apply?
      - Does the Supplier have to be insured?
      - What cover must we maintain under the agreement?
      - How much liability insurance is required?
      - Which insurance policies must the party hold?
      - Do we need to take out insurance?
      - Must we be named as an additional insured?
  non_compete:
    called: [non-compete, non-competition covenant, restriction on competing]
    does: [stop us from competing, forbid competing products]
    asked:
      - Does it keep a party out of a market?
      - Does it prohibit anyone from carrying on a competing business?
      - Are we barred from competing with them?
      - Can the Distributor sell competing products?
      - May we work for a competitor?
      - Does the agreement restrict competition?
      - Can we start a rival business?
      - Is either party prevented from competing with the other?
  exclusivity:
    called: [exclusivity, exclusive rights, exclusive dealing]
    does: [are exclusive, make a party the sole supplier, give exclusive rights]
    asked:
      - May we buy from other suppliers as well?
      - Are we free to deal with others?
      - Can they sell to anyone else in the territory?
      - Is this an exclusive arrangement?
      - Are we the only distributor under the agreement?
      - Must we buy only from them?
      - Can they appoint other resellers?
      - Does anyone get exclusive rights under the agreement?
      - Is the appointment exclusive or non-exclusive?
      - Are they our sole provider?
      - Is the licence exclusive?
  no_solicit_of_employees:
    called: [employee non-solicitation, no-poach clause, no-hire clause, non-solicit]
    does: [forbid poaching staff, restrict hiring the other party's people]
    asked:
      - Is there a ban on hiring their team?
      - Can we headhunt from them?
      - May we recruit their employees?
      - Can they poach our people?
      - Are we allowed to offer a job to someone who works for them?
      - Does the agreement restrict hiring each other's personnel?
      - Is soliciting staff prohibited?
      - Could we employ one of their engineers?
  no_solicit_of_customers:
    called: [customer non-solicitation, ban on approaching clients]
    does: [forbid soliciting customers]
    asked:
      - May we approach their customers?
      - Can they solicit our clients?
      - Does the agreement stop us from taking their customers away?
  competitive_restriction_exception:
    called: [exception to the non-compete, carve-out from exclusivity]
    asked:
      - Are there exceptions to the exclusivity?
      - What is carved out of the non-compete?
  non_disparagement:
    called: [non-disparagement, ban on negative statements]
    does: [forbid disparaging remarks]
    asked:
      - Can we run them down to the press?
      - May we criticise them in public?
      - Can they say bad things about us?
      - Does the agreement prohibit derogatory comments?
      - Are we barred from badmouthing the other party?
      - Must we refrain from disparaging them?
  most_favored_nation:
    called: [most favoured nation clause, MFN, best price guarantee, most favored customer terms]
    does: [promise us the best price]
    asked:
      - Do we get terms as good as any other customer's?
      - Must they match a lower price that they give to others?
  rofr_rofo_rofn:
    called: [right of first refusal, right of first offer, right of first negotiation, ROFR, pre-emption right]
    does: [give a party first refusal]
    asked:
      - Does a party have a pre-emptive right to buy?
      - Is there an option to take an offer before outsiders can?
      - Do we get first refusal?
      - Must they offer it to us before anyone else?
      - Can we match a third party's offer?
      - Does anyone have first dibs on new products?
  revenue_profit_sharing:
    called: [revenue share, profit sharing, royalty on sales]
    does: [share revenue, split the profits, pay royalties]
    asked:
      - How are revenues split under the agreement?
      - Do we owe them a percentage of sales?
      - What share of the profit do we get?
      - What royalties are payable?
  price_restrictions:
    called: [limit on price increases, price freeze]
    does: [restrict raising prices]
    asked:
      - Can the Supplier raise its prices?
      - Are price rises capped?
      - By how much may the fees go up each year?
  minimum_commitment:
    called: [minimum commitment, minimum purchase obligation, minimum order quantity, take-or-pay clause, minimum spend]
    does: [oblige us to buy a minimum amount, set sales quotas]
    asked:
      - Is there a minimum order?
      - How much must we purchase at least?
      - Do we have to buy a certain amount each year?
      - What is the least that we must order?
      - Are there minimum volumes under the agreement?
      - Must the Distributor meet sales targets?
      - Is there a guaranteed minimum payment?
      - Are we committed to any volume?
  volume_restriction:
    called: [usage cap, volume restriction, overage charge]
    does: [limit how much we can use]
    asked:
      - What happens if we exceed the allowed usage?
      - Is there a maximum quantity before extra fees apply?
  ip_ownership_assignment:
    called: [IP assignment, ownership of intellectual property, work for hire clause, transfer of IP, foreground IP, ownership of deliverables]
    does: [transfer intellectual property, assign inventions to the other side]
    asked:
      - Who holds the rights in the work that is produced?
      - Whose property are the results?
      - Who owns the IP that is created under the agreement?
      - Do the deliverables belong to us?
      - Who gets the rights to inventions and improvements?
      - Does any intellectual property pass to the other side?
      - Who will own what the Consultant develops?
      - Is title to the results assigned to the Customer?
      - Does the agreement transfer ownership of patents or copyright?
  joint_ip_ownership:
    called: [joint ownership of IP, co-ownership of inventions]
    does: [create jointly owned intellectual property]
    asked:
      - Is any IP owned jointly?
      - Do both parties share ownership of the inventions?
  license_grant:
    called: [licence grant, license, grant of rights]
    does: [license something, give a right to use intellectual property]
    asked:
      - Which technology or marks are licensed?
      - What licences does it give?
      - What rights are licensed under the agreement?
      - Does the agreement grant a license?
      - What does the licence allow us to do?
      - What is the scope of the license?
      - Are we allowed to use their trademarks?
      - What are they licensing to us?
      - Do we get a right to use the software?
  non_transferable_license:
    called: [non-transferable licence, ban on sublicensing]
    asked:
      - Can the licence be transferred?
      - May we sublicense?
  affiliate_license_licensee:
    called: [licence for the licensee's affiliates]
    asked:
      - Can our affiliates use the licence too?
      - Does the license extend to our subsidiaries?
  affiliate_license_licensor:
    called: [licence from the licensor's affiliates]
    asked:
      - Does the licence cover IP that the Licensor's affiliates own?
  unlimited_all_you_can_eat_license:
    called: [unlimited use licence, enterprise-wide license]
    asked:
      - Does the licence allow any number of users or copies?
  irrevocable_or_perpetual_license:
    called: [perpetual licence, irrevocable license]
    asked:
      - Is the licence perpetual?
      - Can the license be revoked?
  source_code_escrow:
    called: [source code escrow, escrow of software]
    asked:
      - Is the source code deposited with an escrow agent?
      - Can we get the source code if they go bankrupt?
  post_termination_services:
    called: [post-termination obligations, transition assistance, sell-off period]
    asked:
      - What must we do after the agreement ends?
      - Do they have to help with the handover after termination?
      - Can we sell the remaining stock after termination?
  liquidated_damages:
    called: [liquidated damages, termination fee, penalty clause, break fee]
    does: [charge a fee for early termination, impose fixed penalties]
    asked:
      - Is there a fixed sum to pay for a breach?
      - What does it cost to terminate early?
      - Are there penalties for late delivery under the agreement?
      - Does the agreement set pre-agreed damages?
      - Do we owe a cancellation charge?
  warranty_duration:
    called: [warranty period, length of the warranty]
    asked:
      - How long is the warranty?
      - For how many months are the products guaranteed against defects?
  covenant_not_to_sue:
    called: [covenant not to sue, no-challenge clause]
    asked:
      - Can we challenge the validity of their trademarks?
      - Have we promised not to bring claims against them?
  third_party_beneficiary:
    called: [third-party beneficiary, third party rights]
    asked:
      - Can someone who is not a party enforce the agreement?
      - Do outsiders have rights under it?
  payment_terms:
    called: [payment terms, invoice due date]
    does: [say when invoices are due, give us 45 days to pay]
    asked:
      - When are invoices due under the agreement?
      - How many days do we have to pay?
      - How soon must the Customer settle an invoice?
      - By when do the fees have to be paid?
      - Is it net 30?
  parties:
    asked:
      - Who are the parties to the agreement?
      - Who is the agreement between?
      - Who is the counterparty?
      - Which companies entered into it?
      - Who is it with?
  effective_date:
    asked:
      - When did the agreement take effect?
      - What is the effective date of the agreement?
      - When does it start?
      - What date is the agreement?
      - When was it entered into?
      - When does the agreement commence?

# On no known clause type. They are asked in the same ways.
others:
  called:
    - force majeure
    - confidentiality
    - arbitration
    - dispute resolution
    - data protection
    - severability
    - entire agreement clause
    - subcontracting
    - publicity
    - anti-bribery clause
    - service levels
    - export controls
    - set-off
    - taxes
    - late payment interest
    - jury trial waiver
    - delivery
    - product recalls
    - training
    - expenses
    - repairs
    - venue and courts
  does: [mention asbestos, refer to the GDPR, talk about pandemics, deal with personal data, cover Germany, use the word sustainability]
  asked:
    - What is the rent?
    - How much is the deposit under the agreement?
    - What is the annual fee?
    - How much do we pay under the agreement?
    - What is the price of a unit?
    - What is the 2024 price of the steel bracket?
    - What is the hourly rate?
    - How much is the upfront payment?
    - What milestone payments are there?
    - What interest is charged on late payments?
    - What currency are payments made in?
    - Who pays for shipping?
    - Who pays the taxes?
    - When does title to the goods pass?
    - When does risk of loss transfer?
    - Who is responsible for repairs?
    - Can the Tenant keep pets?
    - Can the Tenant sublet the flat?
    - May the Supplier use subcontractors?
    - What services does the Supplier provide?
    - Which products does the agreement cover?
    - What is the territory?
    - In which countries may the Distributor sell?
    - What does "Net Sales" mean in the agreement?
    - How is Confidential Information defined?
    - What is the definition of Affiliate?
    - What is a Business Day?
    - How long do the confidentiality obligations last?
    - Can confidential information be shared with advisers?
    - Must documents be returned or destroyed?
    - May we retain copies of the materials?
    - Can we use the information for another purpose?
    - Can we disclose the terms to our bank?
    - Can we make changes to the software?
    - How quickly must the Supplier report a security incident?
    - How soon must a data breach be notified?
    - How long must records be kept?
    - For how many years are receipts and invoices stored?
    - Who is the auditor?
    - Which bank account are payments made to?
    - Which laws must the Supplier comply with?
    - Who may approve contracts?
    - How long are signed contracts kept?
    - How long are recordings retained?
    - Where must notices be sent?
    - Can notices be given by e-mail?
    - What is the Supplier's address?
    - Where is the Licensee incorporated?
    - Who signed for the company?
    - Who is the account manager?
    - Where are disputes heard?
    - Which court has jurisdiction?
    - Where is the seat of arbitration?
    - How many arbitrators are there?
    - What uptime is promised?
    - What are the support hours?
    - How often does the steering committee meet?
    - How often must forecasts be provided?
    - What is the lead time for orders?
    - How long do we have to reject defective goods?
    - When must the goods be delivered?
    - How can the agreement be amended?
    - Has the agreement been amended?
    - Was it ever changed?
    - Is the agreement signed?
    - Can we issue a press release?
    - What counts as a force majeure event?
    - What is the deductible?
    - How many appearances must the athlete make?
    - What is the hotel limit?
    - What is the daily allowance for meals?
    - What is the mileage rate?
    - How many days of holiday do employees get?
    - How much parental leave is there?
    - Can I work from home?
    - Can I fly business class?
    - Who approves expenses?
    - When do I have to submit a claim?
    - What is the dress code?
    - How do I report sickness?
    - How long is the probation period?
    - Who won the election?
    - When was the university founded?
    - In what year did the war end?
    - How long did the dynasty last?
    - Which countries signed the treaty?
    - Which rivers flow through the city?
    - How many people live in the region?
    - How many members does the parliament have?
    - How many employees does the company have?
    - List the ingredients of the sauce.
    - Name two uses of the engine.
    - What law of motion describes inertia?
    - Who owned the land in the twelfth century?
    - What is the difference between a virus and a bacterium?
    - Why did prices rise?
    - What causes the disease?
    - Is it true that the drug lowers blood pressure?
    - Does smoking increase the risk of stroke?
    - Which cells produce antibodies?
    - What is the name of the largest district?
    - What kind of agreement ended the conflict?
    - Which documents do I need for a visa?
    - What is a contract?

# By kind, the ways to ask about a topic. {called} and {does} come from the topic.
frames:
  clause:
    - Does the agreement have a {called} provision?
    - What does the agreement say about {called}?
    - Is there any {called} in the agreement?
    - And {called}?
    - How about {called}?
    - "{called}"
    - Show me the {called} section of the agreement.
    - What is the {called} under the agreement?
    - Does it include {called}?
    - Summarise the {called} in the agreement.
  list:
    - Which of the contracts have {called}?
    - Which agreements include a {called} provision?
    - List all agreements with {called}.
    - Show me every contract that has {called}.
    - Do any of our contracts contain {called}?
    - Find the agreements without {called}.
    - Which contracts lack {called}?
    - What contracts have no {called}?
    - In which agreements is there {called}?
    - Which suppliers have {called} in their contracts?
    - Which of them have {called}?
    - Where do we have {called} across our contracts?
    - Give me the deals with {called}.
    - Contracts with {called}
    - Are there any agreements with {called}?
    - Which contracts {does}?
    - What agreements {does}?
    - Which of our agreements {does}?
    - List the agreements that {does}.
    - Name all contracts that {does}.
    - Do we have any contracts that {does}?
  count:
    - How many contracts have {called}?
    - Count the agreements with {called}.
    - How many of our agreements have no {called}?
    - What is the number of contracts that contain {called}?
    - How many agreements {does}?
    - How many of the contracts {does}?
  comparison:
    - Compare the {called} in the agreement and the agreement.
    - How does the {called} differ between the agreement and the agreement?
    - "{called}: the agreement versus the agreement"
    - Which has the better {called}, the agreement or the agreement?

# By kind, questions on no topic.
whole:
  list:
    - Which contracts do we have?
    - List all our agreements.
    - Show every contract.
    - What agreements are there?
    - List the agreements.
  count:
    - How many contracts do we have?
    - How many agreements are there in all?
    - Count the agreements.
  comparison:
    - Compare the agreement and the agreement.
    - How does the agreement differ from the agreement?
    - What are the differences between the agreement and the agreement?
    - the agreement vs the agreement
  summary:
    - Summarise the agreement.
    - Summarize it.
    - Give me an overview of the agreement.
    - What are the key terms of the agreement?
    - What are the main points?
    - What are its principal terms?
    - Summarise the agreements.
    - What are the headline terms?
    - Sum it up for me.
    - What is the agreement about?
    - Tell me about the agreement.
    - Can you brief me on the agreement?
    - I need a short summary of the document.
    - What should I know about the agreement?
    - Walk me through the agreement.
    - What does the agreement say?
    - Outline the most important provisions.
    - the agreement
