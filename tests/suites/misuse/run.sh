#!/bin/sh
# Holds one net against every program here, given the net and the library's folder.
#
# A program is wrong if WRONG is defined, and else it is its own corrected twin. Its first comment has
# a line for each net that catches it, with a pattern of the message. Every twin must pass in silence.
set -eu
net=$1
library=$2
cd "$(dirname "$0")"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

build() {
    "$CC" -g -w -fopenmp -I../../../include "$@" -o "$work/program" "-L$library" -lebbpool "-Wl,-rpath,$library"
}

try() {
    case $net in
    gcc) ../../../scripts/ebbpool-lint "$CC" -fopenmp -I../../../include -I../../../bindings/cpp "$@" ;;
    clang) ../../../scripts/ebbpool-lint clang -I../../../include -I../../../bindings/cpp "$@" ;;
    always) build "$@" && "$work/program" ;;
    check) build "$@" && EBB_MODE=check "$work/program" ;;
    asan) build -fsanitize=address "$@" && "$work/program" ;;
    valgrind) build "$@" && valgrind -q --error-exitcode=1 "$work/program" ;;
    esac >"$work/log" 2>&1
}

complain() {
    echo "$net, $source: $1"
    cat "$work/log"
    status=1
}

status=0
caught=0
for source in *.c *.cpp; do
    set --
    case $net:$source in
    gcc:*.cpp | clang:*.cpp) set -- -std=c++17 ;;
    *.cpp) continue ;; # Only the lint reads C++ differently.
    esac
    try "$@" "$source" || complain "the twin did not pass"
    case $net:$source in
    clang:*.cpp) if [ "$(sed 's/.*not checked in full.*/caveat/' "$work/log")" != caveat ]; then complain "no caveat"; fi ;;
    *) if [ -s "$work/log" ]; then complain "the twin was not silent"; fi ;;
    esac
    pattern=$(sed -n "s/^ \* $net: *//p" "$source")
    [ -n "$pattern" ] || continue
    if try "$@" -DWRONG "$source" || ! tr '\n' ' ' <"$work/log" | grep -Eq "$pattern"; then
        complain "not caught with: $pattern"
    fi
    caught=$((caught + 1))
done
echo "$net catches $caught"
[ "$caught" -gt 0 ] && exit "$status"
