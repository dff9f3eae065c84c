# shellcheck shell=sh
# Sourced by the tests that use ebbpool from outside. They work in a new folder, on the docs' code.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# block PAGE LANGUAGE NUMBER
block() {
    awk -v start="\`\`\`$2" -v wanted="$3" \
        '/^```$/ { inside = 0 } inside { print } $0 == start { inside = ++seen == wanted }' "$root/$1"
}

# project FOLDER LANGUAGES: the README's first example, with the CMake code on standard input.
project() {
    mkdir "$1"
    block README.md c 1 >"$1/main.c"
    { echo "cmake_minimum_required(VERSION 3.18)" && echo "project(user $2)" && cat; } >"$1/CMakeLists.txt"
}

runs_the_example() {
    "$@" >report
    grep ' 1 allocation' report
}
