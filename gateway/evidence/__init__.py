"""What a run may read and cite: its scope, its ledger, and the passages that it has found."""
