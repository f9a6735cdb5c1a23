name: nda
description: A first review of a non-disclosure agreement, for either side.

clause_types:
  - name: limited_use
    description: The recipient may use confidential information only for the stated purpose.
    wording: \b(us(e|ed|ing)|utili[sz]\w+|exploit\w*)\b.*(purpose|solely|only|except|other than|benefit)|(only|solely).*\bus(e|ed)\b|(purpose).*\bus(e|ed)\b
    examples:
      - The Receiving Party shall use the Confidential Information solely for the Purpose.
      - The Recipient shall not use the Confidential Information for any purpose other than evaluating the proposed transaction.
      - The Recipient agrees not to use the information for its own benefit or that of any third party, except as this Agreement permits.
  - name: return_or_destruction
    description: Confidential information must be returned or destroyed at the end or on request.
    wording: \b(return|destroy|destruct|delet|eras|deliver|surrender)
    examples:
      - On termination of this Agreement or on request, the Receiving Party shall promptly return or destroy all Confidential Information and all copies of it.
      - The Recipient shall deliver to the Discloser all documents and materials containing Confidential Information when asked to in writing.
  - name: compelled_disclosure_notice
    description: The recipient must notify the discloser before a disclosure that the law or a court requires.
    wording: (law|legal|court|order|subpoena|regulat|judicial|government).*(notif|notice|inform\b|informs|informed|advis|consult|\btell)|(notif|notice|inform\b|advis).*(subpoena|court|required by|compel|protective order)
    examples:
      - If the Receiving Party is required by law, regulation or court order to disclose Confidential Information, it shall give the Disclosing Party prompt written notice so that it may seek a protective order.
      - The Recipient may disclose information to the extent legally compelled, provided that it first notifies the Discloser.
      - If a court or an authority orders disclosure, the Recipient must tell the Discloser in advance.
    counter_examples:
      - The Recipient shall notify the Discloser at once of any unauthorised use or disclosure of Confidential Information.
      - All notices under this Agreement must be in writing and sent to the addresses above.
  - name: sharing_with_employees
    description: The recipient may share confidential information with employees who need to know it.
    wording: employee|personnel|staff|representatives|officers
    examples:
      - The Receiving Party may disclose Confidential Information only to those of its employees who need to know it for the Purpose and are bound by duties of confidence.
      - The Recipient shall restrict access to the Confidential Information to its officers, employees and Representatives having a need to know.
      - The Recipient shall not disclose the information to anyone except its directors and employees.
    counter_examples:
      - The Recipient shall not solicit or hire any employee of the Company.
  - name: sharing_with_advisers
    description: The recipient may share confidential information with advisers, consultants or agents.
    wording: advis[eo]r|consultants|agents|contractors|attorneys|counsel|accountants|representatives|affiliates
    examples:
      - The Receiving Party may disclose Confidential Information to its professional advisers, consultants and agents who need to know it.
      - Representatives means a party's directors, officers, employees, affiliates, attorneys, accountants and financial advisors.
    counter_examples:
      - Neither the Company nor its Representatives make any warranty as to the accuracy of the information.
      - The prevailing party may recover its reasonable attorneys' fees.
  - name: independent_development
    description: Information that the recipient develops independently is not confidential.
    wording: independent\w*.*(develop|creat|acquir|deriv|generat|discover)|(develop|creat|generat|deriv)\w*.*(independent|without (any )?(use|reference|reliance|access))
    examples:
      - Confidential Information does not include information that is independently developed by the Receiving Party without use of or reference to it.
      - was developed independently by the Recipient
  - name: third_party_source
    description: Information that the recipient lawfully gets from a third party is not confidential.
    wording: (from|by) (a |an |any |another |some )?(\w+ ){0,2}(third|source|person|other part)
    examples:
      - Confidential Information does not include information that is lawfully received from a third party who owes no duty of confidence.
      - becomes available to the Recipient on a non-confidential basis from a source other than the Discloser
      - is rightfully disclosed to the Receiving Party by a third party without restriction
  - name: oral_information
    description: Confidential information includes what is disclosed orally.
    wording: \b(oral|orally|verbal|verbally|spoken)\b
    examples:
      - Confidential Information means all information disclosed by the Disclosing Party, whether in writing, orally, visually or in any other form.
      - Information that is disclosed verbally shall be treated as confidential.
    counter_examples:
      - This Agreement is the entire agreement, and supersedes all prior oral or written understandings.
  - name: no_licence
    description: Disclosure grants the recipient no licence or other right in the confidential information.
    wording: licen[sc]e|property of|\bright|\btitle\b|ownership
    examples:
      - Nothing in this Agreement grants the Receiving Party any licence or right in the Confidential Information or under any patent or copyright.
      - All Confidential Information is and shall remain the sole property of the Disclosing Party.
      - No rights or licenses are granted or implied by the disclosure.
    counter_examples:
      - No failure or delay in exercising a right is a waiver of it.
      - Neither party may assign its rights under this Agreement.
  - name: survival
    description: The duty of confidence goes on after the agreement ends.
    value: duration
    wording: surviv|(continu|remain|bound|binding|in effect|apply|period|last).*(terminat|expir|indefinit|perpetu|conclu|cessation|\bends\b|as long as)|(terminat|expir|notwithstanding).*(continu|remain|not affect|not relieve)
    examples:
      - The obligations of confidentiality shall survive termination or expiry of this Agreement for five (5) years.
      - Notwithstanding the return of the information or the end of discussions, the Recipient shall continue to be bound by its obligations.
      - These obligations remain in effect after this Agreement is terminated.
      - The duty of confidence lasts for three years after this Agreement ends.
    counter_examples:
      - This Agreement shall continue for two years from the Effective Date unless terminated earlier on thirty days' notice.
  - name: no_reverse_engineering
    description: The recipient may not reverse engineer what it is given.
    wording: reverse.?engineer|decompil|disassembl
    examples:
      - The Receiving Party shall not reverse engineer, decompile or disassemble any software, sample or prototype that embodies Confidential Information.
  - name: residuals
    description: The recipient may freely use what its people remember.
    wording: residual|unaided memor
    examples:
      - The Receiving Party is free to use for any purpose the residuals, meaning ideas and know-how retained in the unaided memory of its personnel.

rules:
  - id: limited-use
    description: Use is limited to the purpose.
    severity: high
    clause: limited_use
    check: required
    guidance: A promise not to disclose does not stop the recipient from using what it learns.
    fallback: The Recipient shall use the Confidential Information only for the Purpose.
  - id: residuals
    description: There is no residuals clause.
    severity: high
    clause: residuals
    check: forbidden
    guidance: It lets the recipient use whatever its people remember. Strike it.
    fallback: The Recipient may not use Confidential Information merely because its people remember it.
  - id: non-compete
    description: There is no non-compete.
    severity: high
    clause: non_compete
    check: forbidden
    guidance: A restraint of trade does not belong in an NDA.
    fallback: Nothing in this Agreement prevents either party from competing with the other.
  - id: return
    description: Information is returned or destroyed.
    severity: medium
    clause: return_or_destruction
    check: required
    guidance: The discloser should be able to get its information back.
    fallback: On request, or when this Agreement ends, the Recipient shall return or destroy all Confidential Information.
  - id: compelled-disclosure
    description: A disclosure that the law requires is notified first.
    severity: medium
    clause: compelled_disclosure_notice
    check: required
    guidance: The recipient must be able to obey the law, and the discloser to object in time.
    fallback: The Recipient may disclose what the law requires, after telling the Discloser where it lawfully can.
  - id: employees
    description: Employees who need to know may be told.
    severity: medium
    clause: sharing_with_employees
    check: required
    guidance: Without this, ordinary work on the deal is a breach.
    fallback: The Recipient may disclose Confidential Information to its employees who need to know it and are bound to keep it confidential.
  - id: advisers
    description: Advisers may be told.
    severity: low
    clause: sharing_with_advisers
    check: required
    guidance: The recipient will need its lawyers and accountants.
    fallback: The Recipient may disclose Confidential Information to its professional advisers who need to know it and are bound to keep it confidential.
  - id: independent-development
    description: What is developed independently is excluded.
    severity: medium
    clause: independent_development
    check: required
    guidance: Otherwise the recipient's own work can be caught.
    fallback: Confidential Information excludes what the Recipient develops without using it.
  - id: third-party-source
    description: What comes lawfully from others is excluded.
    severity: medium
    clause: third_party_source
    check: required
    guidance: Otherwise the recipient is bound for what it could freely get elsewhere.
    fallback: Confidential Information excludes what the Recipient lawfully receives from a third party who owes no duty of confidence.
  - id: oral-information
    description: What is said aloud is covered.
    severity: low
    clause: oral_information
    check: required
    guidance: Much is disclosed in meetings.
    fallback: Confidential Information includes information that is disclosed orally.
  - id: no-licence
    description: No rights in the information are granted.
    severity: low
    clause: no_licence
    check: required
    guidance: Say that the discloser keeps its rights.
    fallback: Nothing in this Agreement grants the Recipient a licence or any other right in the Confidential Information.
  - id: survival
    description: The duty of confidence outlasts the agreement.
    severity: medium
    clause: survival
    check: required
    guidance: Otherwise ending the agreement frees the information.
    fallback: The Recipient's obligations continue for three years after this Agreement ends.
  - id: reverse-engineering
    description: Reverse engineering is forbidden.
    severity: low
    clause: no_reverse_engineering
    check: required
    guidance: Needed when samples or software are shared.
    fallback: The Recipient shall not reverse engineer, decompile or disassemble anything that embodies Confidential Information.
  - id: non-solicit
    description: There is no ban on recruiting.
    severity: medium
    clause: no_solicit_of_employees
    check: forbidden
    guidance: If it stays, limit it to a year and to the people met, and allow general advertisements.
    fallback: Nothing in this Agreement prevents either party from recruiting anyone.
  - id: governing-law
    description: A governing law is chosen.
    severity: medium
    clause: governing_law
    check: required
    guidance: Choose a law whose courts will grant an injunction quickly.
    fallback: This Agreement is governed by the laws of England and Wales.
