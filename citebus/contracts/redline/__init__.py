"""The counterparty's Word file, with a playbook's fallback wording as tracked changes."""
