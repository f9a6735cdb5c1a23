"""Contracts and playbooks for the scan's tests. The companies are fictional."""

import json

from citebus.formats.names import spoken
from citebus.v1.flags_pb2 import Outcome

SUPPLY = """SUPPLY AGREEMENT 🧾

This Supply Agreement is entered into as of March 15, 2024 (the "Effective Date") by and between Marrowgate Tools,
Inc., a Delaware corporation ("Supplier"), and Pennywhistle Retail LLC, an Ohio limited liability company ("Buyer").

1. Term. This Agreement shall commence on the Effective Date and continue for two (2) years.

2. Renewal. This Agreement will automatically renew for successive eighteen (18) month terms unless either party
gives written notice of non-renewal at least one hundred and twenty (120) days before the end of the current term.

3. Payment. Buyer shall pay each invoice within ninety (90) days of its date.

4. Non-Competition. During the term and for three years after it, Buyer shall not manufacture or sell any product that
competes with the Products.

5. Liability. Buyer's liability under this Agreement shall not be limited.

6. Insurance. Supplier shall maintain product liability insurance of not less than $1.5 million per occurrence.

7. Assignment. Neither party may assign this Agreement without the prior written consent of the other party.

8. Pallets. Buyer shall send every empty pallet back to Supplier's depot within ten days after it is unloaded.

9. Governing Law. This Agreement shall be governed by the laws of the State of Texas, and the courts of New York shall
hear any dispute.
"""
CAPPED = SUPPLY.replace("shall not be limited", "shall not exceed $250,000 in the aggregate")
GERMAN = (
    "Liefervertrag\n\nDieser Vertrag wird zwischen den Parteien geschlossen. Die Haftung des Lieferanten ist auf den "
    "Auftragswert begrenzt. Es gilt das Recht der Bundesrepublik Deutschland."
)


def playbook(*checks, name="own", **fields):
    """The rules r0, r1 and so on, each a clause type and its check."""
    rules = [
        {"id": f"r{n}", "description": "As agreed.", "severity": "high", "clause": clause, "check": check}
        for n, (clause, check) in enumerate(checks)
    ]
    return json.dumps({"name": name, "rules": rules, **fields}, indent="\t")


def outcomes(scan):
    return {rule.rule_id: spoken(Outcome.Name(rule.outcome)) for rule in scan.rules}


def flag_of(scan, rule_id):
    return next(flag for flag in scan.flags if flag.rule_id == rule_id)


async def scanned(system, text, name="supply.txt", client=None, **options):
    (path := system.folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return await (client or system.client).scan_file(path, **options)
