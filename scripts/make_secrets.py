"""Adds the secrets that docker-compose.yml needs to .env, and changes none that is there. It needs no packages."""

import os
import secrets
import sys

# OpenSearch insists on a capital, a digit and a sign.
PREFIXES = {
    "ADMIN_KEY": "cb_",
    "NATS_TOKEN": "n",
    "POSTGRES_PASSWORD": "",
    "WEAVIATE_KEY": "",
    "OPENSEARCH_PASSWORD": "Os-1",
    "GRAFANA_PASSWORD": "",
}

path = sys.argv[1] if sys.argv[1:] else ".env"
with open(path, "a+", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
    file.seek(0)
    text = file.read()
    present = {line.partition("=")[0].strip() for line in text.splitlines()}
    added = [f"{name}={prefix}{secrets.token_hex(24)}\n" for name, prefix in PREFIXES.items() if name not in present]
    file.writelines(["\n" * bool(text and not text.endswith("\n")), *added])
print(f"Added {len(added)} secrets to {path}. ADMIN_KEY is the API key.")
