#!/bin/sh
# Checks formatting, layers, shell scripts and clang-tidy's rules, given a configured build.
set -eu
build=$1
jobs=$(getconf _NPROCESSORS_ONLN)
cd "$(dirname "$0")/.."

git ls-files -z '*.c' '*.h' '*.cpp' '*.hpp' '*.cu' | xargs -0 clang-format --dry-run --Werror
scripts/check-layers.sh
git ls-files -z '*.sh' .ci/run scripts/ebbpool-lint | xargs -0 shellcheck -x

for compiler in gcc clang; do
    # shellcheck disable=SC2046 # The flags are separate words.
    scripts/ebbpool-lint "$compiler" -Iinclude -Iexamples $(pkg-config --cflags-only-I mpi-c) \
        examples/*.c examples/gallery/*.c examples/porting/*.c
done

# Covers every file that the build compiles. The analyser learns from the assertions.
commands=$(mktemp -d)
trap 'rm -r "$commands"' EXIT
for folder in "$build" "$build/bench"; do
    python3 scripts/tidy_commands.py "$folder" "$commands" |
        xargs -0 -n 1 -P "$jobs" clang-tidy --quiet -p "$commands" \
            --extra-arg=-fno-caret-diagnostics --extra-arg=-UNDEBUG
done
python=$build/venv/bin/python
clang-tidy --quiet bindings/python/native/*.c examples/numpy_extension/activations.c -- \
    -Iinclude -Isrc -Iexamples -fno-caret-diagnostics \
    -isystem "$("$python" -c 'import sysconfig; print(sysconfig.get_path("include"))')" \
    -isystem "$("$python" -c 'import numpy; print(numpy.get_include())')"
echo "Lint passed."
