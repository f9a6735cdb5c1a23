#!/bin/sh
# Checks that every locked package has a wheel for Linux on x86-64 and on Arm. It needs uv, and installs nothing.
set -eu
for platform in x86_64-manylinux_2_36 aarch64-manylinux_2_36; do
    for python in 3.11 3.13; do
        uv pip compile requirements/dev.txt --quiet --only-binary :all: \
            --python-platform "$platform" --python-version "$python" >/dev/null
    done
    echo "Every package has a wheel for $platform."
done
