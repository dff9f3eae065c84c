#!/bin/sh
# The given clang, which is newer than Debian's, has no warning about the library, nor about the
# macros that its headers put into a user's code.
set -eu
clang=$1
cd "$(dirname "$0")/../.."

check() {
    "$clang" --no-default-config -fsyntax-only -Wall -Wextra -Wpedantic -Wshadow -Werror -D_GNU_SOURCE \
        -Iinclude -Iexamples -Itests -Itests/support "$@"
}

check -std=c11 -Wconversion -Isrc -DEBB_INTERNAL_LIBRARY -DEBB_ROOT='""' src/*/*.c src/backends/*/*.c
check -std=c11 -Wconversion -Isrc -Icommand -DEBB_BIN_TO_LIB='""' command/*.c command/*/*.c
check -std=c11 tests/suites/conformance/*.c
check -std=c++17 -Ibindings/cpp tests/bindings/cpp/*.cpp tests/packaging/*.cpp
