"""The gateway's half of a scan: what is scanned, and what is kept of it."""
