"""A made-up firm's contracts. Some have a scanner's file name, which says nothing."""

FIRM = "Tessaly Foods Ltd"

LAW = "Governing Law. This Agreement is governed by the laws of {}."
CAP = "Liability. The Supplier's total liability under this Agreement shall not exceed {}."
TERM = "Term. This Agreement starts on its date and continues for an initial term of {}."
RENEWAL = "Renewal. This Agreement renews automatically for successive periods of twelve (12) months."
ASSIGNMENT = "Assignment. Neither party may assign this Agreement without the other's prior written consent."
PAYMENT = "Payment. The Customer shall pay each invoice within {} days of receipt."


def contract(title, party, *clauses):
    opening = f'This {title} is made on 1 May 2025 between {party} ("Supplier") and {FIRM} ("Customer").'
    return "\n\n".join([f"# {title}", opening, *(f"{n}. {clause}" for n, clause in enumerate(clauses, 1))])


PORTFOLIO = {
    "scan_0019.md": contract(
        "Master Services Agreement",
        "Brightwater Analytics Ltd",
        'Definitions. "Cure Period" means twenty (20) Business Days.',
        '"Territory" means Norway and Sweden.',
        TERM.format("three (3) years"),
        RENEWAL,
        PAYMENT.format("thirty (30)"),
        "Breach. Either party may terminate this Agreement if the other commits a material breach and does not "
        "remedy it within the Cure Period.",
        CAP.format("£250,000"),
        "Data. The Supplier shall report any loss of personal data within 48 hours.",
        ASSIGNMENT,
        LAW.format("England and Wales"),
    ),
    "Norvane supply.md": contract(
        "Supply Agreement",
        "Norvane Packaging Inc.",
        TERM.format("two (2) years"),
        PAYMENT.format("forty-five (45)"),
        CAP.format("£750,000"),
        "Force Majeure. Neither party is liable for a failure that is caused by force majeure.",
        LAW.format("the State of New York"),
    ),
    "Norvane NDA.md": contract(
        "Non-Disclosure Agreement",
        "Norvane Packaging Inc.",
        "Secrecy. Each party shall keep the other's information secret for five years.",
        LAW.format("the State of Delaware"),
    ),
    "scan_0020.md": contract(
        "Distributor Agreement", "Bank of Northern Trade Inc.", ASSIGNMENT, LAW.format("the State of Texas")
    ),
    "scan_0021.md": contract(
        "Sponsorship Agreement",
        "Texas Racing Partners LLC",
        "Fee. The Customer shall pay a sponsorship fee of $90,000 a year.",
        "Termination. Either party may terminate this Agreement if the other is in material breach.",
        LAW.format("the State of Ohio"),
    ),
    "Staff Handbook.md": "# Staff Handbook\n\n## Expenses\n\nThe hotel limit is £150 a night.",
    "history.md": "# Ireland\n\nThe Stormont Agreement was signed in Belfast in 1998. It set up an assembly.",
}
BRIGHTWATER, SUPPLY, NDA, BANK, RACING, HANDBOOK, HISTORY = PORTFOLIO


def cited(result):
    return [*dict.fromkeys(citation.document for citation in result.citations)]


def about(result):
    return {document.name for document in result.focus.documents}
