/** A fictional contract with terms that the built-in playbook objects to. */
export const HOSTING = `HOSTING AND SUPPORT AGREEMENT

This Hosting and Support Agreement is made on 14 January 2025 between Marrowgate Systems Inc. ("Provider") and Tallowmere Foods Ltd ("Customer").

1. Services. Provider shall host Customer's ordering system, and shall keep it available for 99.5% of each calendar month.

2. Fees. Customer shall pay each invoice within thirty (30) days of its date. Provider may increase the fees at any time on written notice.

3. Term. This Agreement begins on 1 February 2025 and continues for an initial term of two (2) years. It shall automatically renew for successive terms of three (3) years unless either party gives written notice of non-renewal at least one hundred and eighty (180) days before the end of the then-current term.

4. Exclusivity. During the term, Customer shall purchase hosting services exclusively from Provider, and shall not obtain similar services from any third party.

5. Early termination. If Customer terminates this Agreement before the end of the term, Customer shall pay to Provider, as liquidated damages and not as a penalty, an amount equal to all fees for the remainder of the term.

6. Indemnity. Customer shall indemnify, defend and hold harmless Provider from all claims, losses and damages arising from the services, regardless of the negligence of Provider.

7. Assignment. Customer may not assign or transfer this Agreement without the prior written consent of Provider.

8. Confidentiality. Each party shall keep the other's confidential information secret, and shall use it only to perform this Agreement.

9. Governing law. This Agreement shall be governed by and construed in accordance with the laws of the State of Delaware.
`;
