#!/bin/sh
# Runs a build's suites, given the build and flags for CTest. Then names the suites that the build
# left out, and the tests that skipped themselves in every suite. With NO_SKIP=1 either is a failure,
# unless it needs a special machine.
set -eu
cd "$1"
shift
status=0
ctest --output-on-failure --no-tests=error "$@" || status=$?

tests_that_never_ran() {
    awk '
        $1 == "ok" || $1 == "FAIL" { ran[$2 ":"] }
        $1 == "skip" { reasons[$2] = substr($0, length("skip ") + 1) }
        END {
            for (name in reasons)
                if (!(name in ran))
                    print (reasons[name] ~ /it needs a machine with/ ? "not run:" : "skipped:"), reasons[name]
        }' Testing/Temporary/LastTest.log | sort
}

left_out=$(cat skipped.txt && tests_that_never_ran)
echo "$left_out"
if [ "${NO_SKIP:-0}" = 1 ] && echo "$left_out" | grep -q '^skipped'; then
    echo "NO_SKIP=1 forbids skipping." >&2
    exit 1
fi
exit "$status"
