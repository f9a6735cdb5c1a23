"""A small contract, and amendments to it."""

PARTIES = 'between Kelvane Freight Ltd ("Carrier") and Orlith Mills Ltd ("Customer")'
CONTRACT = f"""# Haulage Agreement

This Haulage Agreement is made on 1 May 2024 {PARTIES}.

1.1 The initial term of this Agreement is three (3) years.

1.2 This Agreement shall automatically renew for successive one (1) year terms unless either party gives thirty (30) \
days' written notice before the end of the term.

2.1 The Carrier's total liability under this Agreement shall not exceed £40,000.

3.1 The Carrier shall deliver each load to the depot in Harwich.

4.1 This Agreement is governed by the laws of England and Wales.
"""
AMENDMENT = """# {title}

This Amendment is made on {day} between Orlith Mills Limited and Kelvane Freight Limited, and amends the Haulage \
Agreement dated {of}. The parties agree as follows.

{change}

All other terms of the Agreement shall remain in force.
"""


def amendment(change, title="First Amendment", day="2 June 2025", of="1 May 2024"):
    return AMENDMENT.format(title=title, day=day, of=of, change=change)
