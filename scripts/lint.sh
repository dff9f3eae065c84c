#!/bin/sh
# Checks formatting, layers, shell scripts and clang-tidy's rules, given a configured build.
set -eu
build=$1
jobs=$(getconf _NPROCESSORS_ONLN)
cd "$(dirname "$0")/.."

git ls-files -z '*.c' '*.h' '*.cpp' '*.hpp' '*.cu' | xargs -0 clang-format --dry-run --Werror
scripts/check-layers.sh
git ls-files -z '*.sh' .ci/run | xargs -0 shellcheck

# Covers every file that the build compiles. The analyser learns from the assertions, and is
# told to pass over gcc's own flags.
for folder in "$build" "$build/bench"; do
    sed -n 's/^ *"file": "\(.*\)",\{0,1\}$/\1/p' "$folder/compile_commands.json" | sort -u | tr '\n' '\0' |
        xargs -0 -n 1 -P "$jobs" clang-tidy --quiet -p "$folder" --extra-arg=-fno-caret-diagnostics \
            --extra-arg=-Wno-ignored-optimization-argument --extra-arg=-UNDEBUG
done
echo "Lint passed."
