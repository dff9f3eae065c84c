#!/bin/sh
# Runs a build's tests, then names the suites that the build left out. With NO_SKIP=1, leaving out
# one that needs no special hardware is a failure.
set -eu
cd "$1"
shift
status=0
ctest --output-on-failure "$@" || status=$?
cat skipped.txt
if [ "${NO_SKIP:-0}" = 1 ] && grep -q '^skipped' skipped.txt; then
    echo "NO_SKIP=1 forbids skipping." >&2
    exit 1
fi
exit "$status"
