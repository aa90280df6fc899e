#!/usr/bin/env bash
# Runs the README's shell examples as they are written, apart from the tests.
set -euo pipefail
cd "$(dirname "$0")/.."

examples=$(awk '/^```/ { inside = ($0 == "```sh"); next } inside && !/^scripts\/test\.sh/' README.md)
bash -euxo pipefail -c "${examples:?the README has no example}"
