#!/bin/sh
# Skipped tests cannot pass for a success. Takes the program of skips.c.
# shellcheck source=tests/packaging/outside.sh
. "$(dirname "$0")/outside.sh"
program=$1
: >skipped.txt

# verdict NO_SKIP SUITE...: a suite is the program's arguments.
verdict() {
    no_skip=$1
    shift
    for suite in "$@"; do
        echo "add_test(\"$suite\" \"$program\" $suite)"
    done >CTestTestfile.cmake
    if NO_SKIP=$no_skip "$root/scripts/test.sh" . >log 2>&1; then echo passes; else echo fails; fi
}

[ "$(verdict 0 "cpu only_on_opencl")" = fails ]
[ "$(verdict 0 "cpu")" = passes ]
grep -q '^skipped: runs_only_on_opencl: ' log
[ "$(verdict 1 "cpu")" = fails ]
[ "$(verdict 1 "cpu" "opencl")" = passes ]
grep -q '^not run: runs_on_no_machine: ' log
