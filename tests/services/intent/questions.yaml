# Model-written and model-labelled wordings that are not among the classifier's examples.
# Each key is a kind and, where the question has one, its clause type.
clause governing_law:
  - Whose laws control the agreement?
  - Which jurisdiction's laws govern?
  - Under which state's law would the agreement be interpreted?
  - Is it under Swiss law?
clause expiration_date:
  - When does the agreement run out?
  - What's the duration?
  - How long will the agreement remain in effect?
  - When is it due to finish?
clause renewal_term:
  - Will the agreement extend by itself?
  - Is the agreement evergreen?
  - Does it keep going for another year afterwards?
  - What are the renewal terms?
clause termination_for_convenience:
  - Could we end the agreement just because we want to?
  - Can either side simply give notice and leave?
  - Are we free to cancel the agreement at any time?
  - Can it be ended without fault?
clause termination_for_cause:
  - Can we terminate the agreement for a breach?
  - How long have they got to fix a breach?
clause anti_assignment:
  - Can the agreement be handed to a third party?
  - Any limits on assignment?
  - Could we transfer the agreement to our subsidiary?
  - Are we free to pass it on to a buyer?
clause change_of_control:
  - Does the agreement say anything about a takeover?
  - What if we merge with someone?
  - What happens if the other side gets sold?
  - Would a new majority shareholder matter under the agreement?
clause cap_on_liability:
  - What's the maximum liability under the agreement?
  - Are damages limited?
  - How much could we be on the hook for?
  - Up to what amount is the Supplier liable?
clause indemnity:
  - Do we give an indemnity in the agreement?
clause audit_rights:
  - Can we inspect their records under the agreement?
  - Can they look at our books?
  - Does the agreement allow audits?
clause insurance:
  - Who has to carry insurance under the agreement?
  - Is cover required?
  - What policies must they keep in place?
clause non_compete:
  - Does the agreement stop us competing?
  - Any restriction on working with rivals?
  - Are competing activities banned under the agreement?
clause exclusivity:
  - Does the agreement give anyone exclusivity?
  - Are we their only supplier?
  - Can we use other vendors too?
clause no_solicit_of_employees:
  - Does the agreement stop us poaching staff?
  - May we approach their personnel about jobs?
  - Can we take on their workers?
clause no_solicit_of_customers:
  - Are we allowed to go after their clients?
clause liquidated_damages:
  - Does the agreement fix damages in advance?
  - Any early termination charge?
  - Is a penalty payable under the agreement?
clause minimum_commitment:
  - Do we have to spend a minimum under the agreement?
  - Is there a volume commitment?
  - Are we obliged to purchase a set quantity?
clause license_grant:
  - What rights does the agreement license?
  - Is a licence given?
  - What is the scope of the licensed rights?
clause ip_ownership_assignment:
  - Who ends up owning new IP under the agreement?
  - Who gets title to the inventions?
  - Is intellectual property handed over under the agreement?
clause rofr_rofo_rofn:
  - Is there a first right of negotiation in the agreement?
  - Any pre-emptive rights?
  - Do they have to come to us first before selling?
clause non_disparagement:
  - Does the agreement forbid speaking ill of the other party?
  - Can we say negative things about them?
clause payment_terms:
  - When do we have to pay their bills?
  - What are the terms of payment in the agreement?
clause warranty_duration:
  - How long does the warranty last under the agreement?
clause most_favored_nation:
  - Are we guaranteed their lowest price?
fact:
  - What is the monthly service charge?
  - How much is the signing bonus under the agreement?
  - Who maintains the roof?
  - What is the purchase price?
  - Which products does the Distributor sell?
  - Where is the arbitration held?
  - What is the governing body of the league?
  - Who is the insurance broker?
  - How many days of sick pay are there?
  - How quickly must faults be fixed?
  - Does the agreement have a hardship clause?
  - Can the Customer return unused goods?
  - What does Field mean?
  - Who is the Licensor's contact person?
  - What is the late fee?
  - How many units are in the first order?
  - What reports must the Distributor send?
  - How long are invoices kept?
  - Who pays for travel?
  - Which offices are open on Saturday?
  - How many seats does the steering committee have?
  - What is the delivery address?
  - Who bears the cost of a recall?
  - What response time is promised for critical errors?
list renewal_term:
  - Show the contracts that automatically renew.
  - Which of our deals are evergreen?
list termination_for_convenience:
  - Which deals can we exit without giving a reason?
list anti_assignment:
  - What agreements limit our ability to assign?
list cap_on_liability:
  - Which agreements have a liability ceiling?
  - I need all contracts where liability is capped.
list audit_rights:
  - Find contracts with a right to audit.
  - Under which agreements can we be audited?
list insurance:
  - List agreements containing insurance obligations.
  - Who requires us to carry insurance, across all contracts?
list exclusivity:
  - What deals are exclusive?
list governing_law:
  - Which of our agreements fall under the laws of Utah?
  - Contracts under German law
list:
  - Which agreements mention hardship?
  - Show me all of our contracts.
count non_compete:
  - How many of our deals have a non-compete?
count governing_law:
  - How many agreements use Delaware law?
count:
  - What's the total number of agreements?
comparison cap_on_liability:
  - How do the liability caps in the agreement and the agreement compare?
comparison expiration_date:
  - Compare the term of the agreement and the agreement
comparison:
  - Compare the key terms of the agreement and the agreement
  - What is different between the agreement and the agreement?
summary:
  - Give me the gist of the agreement.
  - Can you sum up the agreement?
  - What are its main terms?
