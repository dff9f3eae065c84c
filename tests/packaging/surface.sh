#!/bin/sh
# The reference and the list of public names are those of the code, given the shared library.
set -eu
cd "$(dirname "$0")/../.."
trap 'echo "If the change is meant, run: make reference"' EXIT
python3 scripts/reference.py | diff docs/reference.md -
python3 scripts/public_names.py "$1" | diff PUBLIC_NAMES -
trap - EXIT
