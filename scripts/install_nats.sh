#!/bin/sh
# Gets nats-server from the system's package manager, if that needs no password. Never fails:
# Citebus also runs without it. The argument is a folder on PATH to put the program in.
set -u
command -v nats-server >/dev/null && exit 0

from_apt() {
    # Unpacked, not installed: the package would also start a server of its own, open to the network.
    work=$(mktemp -d) && trap 'rm -rf "$work"' EXIT && cd "$work" || return
    apt-get download nats-server || {
        if [ "$(id -u)" = 0 ]; then apt-get update; else sudo -n apt-get update; fi && apt-get download nats-server
    } && dpkg-deb --extract nats-server*.deb . && cp usr/*bin/nats-server "$1"
}

echo "Getting nats-server."
if command -v apt-get >/dev/null; then
    from_apt "$1" >/dev/null 2>&1 </dev/null
elif command -v brew >/dev/null; then
    brew install --quiet nats-server </dev/null
fi
command -v nats-server >/dev/null || echo "nats-server could not be installed, so Citebus will use its in-process bus."
