name: gdpr-article-28
description: The terms that Article 28 of the GDPR requires between a controller and a processor.

clause_types:
  - name: processing_details
    description: The subject matter, duration, nature and purpose of the processing, the types of personal data and the categories of data subjects.
    wording: subject.matter|nature and purpose|(categories|types?) of (the )?(data subjects?|personal data)|details of (the )?processing
    examples:
      - Annex 1 sets out the subject matter, duration, nature and purpose of the processing, the types of personal data and the categories of data subjects.
      - "Categories of data subjects: the Customer's employees and clients."
    counter_examples:
      - This Agreement is the entire agreement between the parties on its subject matter.
  - name: documented_instructions
    description: The processor processes personal data only on the controller's documented instructions.
    wording: instruct
    examples:
      - The Processor shall process personal data only on the documented instructions of the Controller.
      - The Supplier shall not process Customer Data other than in accordance with the Customer's written instructions, unless the law requires it to.
    counter_examples:
      - The Processor shall immediately inform the Controller if, in its opinion, an instruction infringes data protection law.
  - name: staff_confidentiality
    description: The people who process the personal data are bound to keep it confidential.
    wording: (person|staff|employee|anyone|individuals|people).*(confiden|secre)|confiden.*(personnel|staff|employee)
    examples:
      - The Processor shall ensure that persons authorised to process the personal data have committed themselves to confidentiality.
      - All personnel and employees with access to Customer Data are subject to a duty of confidence.
    counter_examples:
      - The Processor shall take security measures that ensure the confidentiality, integrity and availability of personal data.
  - name: security_measures
    description: The processor takes appropriate technical and organisational security measures.
    wording: (measures|safeguards).*(secur|protect|article 32)|secur.*(measures|safeguards)
    examples:
      - The Processor shall implement appropriate technical and organisational measures to ensure a level of security appropriate to the risk, as Article 32 requires.
      - The Supplier will maintain safeguards that protect personal data against unauthorised access, loss or destruction.
    counter_examples:
      - The Processor shall assist the Controller by appropriate technical and organisational measures in responding to requests from data subjects.
  - name: subprocessor_authorisation
    description: The processor engages no other processor without the controller's written authorisation.
    wording: (sub.?process|sub.?contract|(another|other|further) processor).*(authori[sz]|consent|approv|object)|(authori[sz]|consent|approv).*(sub.?process|sub.?contract|(another|other) processor)
    examples:
      - The Processor shall not engage another processor without the prior specific or general written authorisation of the Controller.
      - The Customer authorises the Supplier to appoint the listed sub-processors, and may object to any new one after notice.
  - name: subprocessor_terms
    description: A sub-processor is bound by the same data protection obligations.
    wording: (sub.?process|sub.?contract|(another|other|further) processor).*(same|equivalent|no less|similar|written (contract|agreement))|(same|equivalent|no less|written (contract|agreement)).*(sub.?process|sub.?contract)
    examples:
      - The Processor shall impose on each sub-processor, by written contract, the same data protection obligations as are set out in this Agreement.
      - Each subcontractor must be bound by terms that are no less protective than these, and the Supplier remains liable for its performance.
  - name: data_subject_assistance
    description: The processor helps the controller to answer data subjects who exercise their rights.
    wording: (assist|help|co-?operat|support).*(request|rights)|(request|rights).*(assist|help|co-?operat|support)
    examples:
      - The Processor shall assist the Controller in responding to requests from data subjects to exercise their rights.
      - The Supplier will help the Customer to deal with an individual's request for access, rectification or erasure.
    counter_examples:
      - The Processor shall cooperate with audits and inspections on request.
      - The Processor shall assist the Controller with data protection impact assessments.
  - name: compliance_assistance
    description: The processor helps with security, breach notification, impact assessments and prior consultation.
    wording: impact assessment|dpia|prior consultation|articles? 3[2-6] ?(to|-|–|through|and) ?3[3-6]
    examples:
      - The Processor shall assist the Controller in ensuring compliance with Articles 32 to 36 of the GDPR.
      - The Supplier will give reasonable help with data protection impact assessments and prior consultation with a supervisory authority.
  - name: breach_notification
    description: The processor tells the controller of a personal data breach.
    wording: (notif|inform\b|tell|report|notice).*(breach|incident)|(breach|incident).*(notif|inform\b|tell|report)
    examples:
      - The Processor shall notify the Controller without undue delay after becoming aware of a personal data breach.
      - The Supplier will report any security incident that affects Customer Data within 48 hours.
    counter_examples:
      - Either party may terminate this Agreement by notice if the other commits a material breach.
      - The Processor shall inform the Controller if an instruction is in breach of data protection law.
  - name: deletion_or_return
    description: When the services end, the processor deletes or returns the personal data.
    wording: delet|return|destroy|eras
    examples:
      - At the choice of the Controller, the Processor shall delete or return all personal data after the end of the services, and delete existing copies.
      - On termination the Supplier will erase Customer Data, unless the law requires it to be stored.
    counter_examples:
      - The Processor shall assist with requests from data subjects for access or erasure.
  - name: processor_audits
    description: The processor gives the information that shows compliance, and allows audits and inspections.
    wording: audit|inspect
    examples:
      - The Processor shall make available all information necessary to demonstrate compliance, and allow for and contribute to audits, including inspections.
      - The Customer or its auditor may audit the Supplier's processing of personal data on reasonable notice.
  - name: unlawful_instruction_warning
    description: The processor says so if it thinks that an instruction breaks the law.
    wording: instruction.*(infring|violat|breach|unlawful|contra|conflict|break)|(unlawful|infringing) instruction
    examples:
      - The Processor shall immediately inform the Controller if, in its opinion, an instruction infringes the GDPR or other data protection law.
  - name: international_transfers
    description: Personal data leaves the EEA or the UK only on instruction or with safeguards.
    wording: transfer.*(third countr|outside|international|standard contractual|adequa)|(outside|international).*transfer
    examples:
      - The Processor shall not transfer personal data to a third country or outside the EEA without the Controller's consent and appropriate safeguards.
      - International transfers of personal data are governed by the Standard Contractual Clauses.

rules:
  - id: processing-details
    description: The processing is described.
    severity: high
    clause: processing_details
    check: required
    guidance: Article 28(3) requires its subject matter, duration, nature and purpose, the types of data and the categories of data subjects.
    fallback: The parties shall record in a schedule the subject matter, duration, nature and purpose of the processing, the types of personal data and the categories of data subjects.
  - id: instructions
    description: Processing follows documented instructions.
    severity: high
    clause: documented_instructions
    check: required
    guidance: Required by Article 28(3)(a).
    fallback: The Processor shall process personal data only on the Controller's documented instructions.
  - id: transfers
    description: Transfers abroad are controlled.
    severity: medium
    clause: international_transfers
    check: required
    guidance: Under Article 28(3)(a), the instructions must cover transfers to a third country.
    fallback: The Processor shall transfer personal data to a third country only on the Controller's documented instructions.
  - id: confidentiality
    description: Staff are bound to confidentiality.
    severity: high
    clause: staff_confidentiality
    check: required
    guidance: Required by Article 28(3)(b).
    fallback: The Processor shall ensure that everyone it authorises to process the personal data is bound to keep it confidential.
  - id: security
    description: Security measures are promised.
    severity: high
    clause: security_measures
    check: required
    guidance: Required by Article 28(3)(c).
    fallback: The Processor shall take all security measures that Article 32 requires.
  - id: subprocessor-authorisation
    description: Sub-processors need authorisation.
    severity: high
    clause: subprocessor_authorisation
    check: required
    guidance: Required by Article 28(2) and (3)(d). A general authorisation needs notice of changes and a chance to object.
    fallback: The Processor shall not engage a sub-processor without the Controller's prior written authorisation.
  - id: subprocessor-terms
    description: Sub-processors have the same obligations.
    severity: high
    clause: subprocessor_terms
    check: required
    guidance: Required by Article 28(3)(d) and (4).
    fallback: The Processor shall bind each sub-processor to the same obligations, and remains liable for it.
  - id: data-subject-rights
    description: The processor helps with data subjects' requests.
    severity: high
    clause: data_subject_assistance
    check: required
    guidance: Required by Article 28(3)(e).
    fallback: The Processor shall help the Controller to answer requests from data subjects.
  - id: compliance-assistance
    description: The processor helps with security, breaches and impact assessments.
    severity: high
    clause: compliance_assistance
    check: required
    guidance: Required by Article 28(3)(f).
    fallback: The Processor shall help the Controller to comply with Articles 32 to 36.
  - id: breach-notification
    description: Breaches are reported.
    severity: high
    clause: breach_notification
    check: required
    guidance: Article 33(2) requires it without undue delay. The controller has 72 hours for its own report.
    fallback: The Processor shall tell the Controller of a personal data breach without undue delay, and within 48 hours.
  - id: deletion
    description: Data is deleted or returned at the end.
    severity: high
    clause: deletion_or_return
    check: required
    guidance: Required by Article 28(3)(g). The choice is the controller's.
    fallback: When the services end, the Processor shall delete or return all personal data, as the Controller chooses.
  - id: audits
    description: The controller may audit.
    severity: high
    clause: processor_audits
    check: required
    guidance: Required by Article 28(3)(h).
    fallback: The Processor shall give the information that shows its compliance, and allow and contribute to audits.
  - id: unlawful-instructions
    description: The processor warns of unlawful instructions.
    severity: medium
    clause: unlawful_instruction_warning
    check: required
    guidance: Required by the last paragraph of Article 28(3).
    fallback: The Processor shall tell the Controller at once if it thinks that an instruction breaks data protection law.
