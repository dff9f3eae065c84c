#!/bin/sh
# Runs a command, and passes only if both its exit status and its output are right. CTest's own
# PASS_REGULAR_EXPRESSION ignores the status.
#
# usage: expect.sh success|failure PATTERN COMMAND...
set -u
expected=$1
pattern=$2
shift 2
outcome=success
output=$("$@" 2>&1) || outcome=failure
printf '%s\n' "$output"
if [ "$outcome" != "$expected" ]; then
    echo "The command ended in $outcome, and $expected was expected." >&2
    exit 1
fi
if ! printf '%s\n' "$output" | grep -Eq -- "$pattern"; then
    echo "No line matches: $pattern" >&2
    exit 1
fi
