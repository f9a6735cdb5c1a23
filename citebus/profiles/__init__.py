"""Makes the profile of a document: what it is called and, for a contract, what clauses it has."""
