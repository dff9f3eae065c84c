#!/bin/sh
# Uses these sources by FetchContent from a git URL, and sees that they add nothing unasked.
# shellcheck source=tests/packaging/outside.sh
. "$(dirname "$0")/outside.sh"

git init --quiet origin
cp -r "$root/CMakeLists.txt" "$root/bindings" "$root/cmake" "$root/include" "$root/scripts" "$root/src" origin
git -C origin add .
git -C origin -c user.name=test -c user.email=test@localhost commit --quiet -m sources

{ echo 'include(CTest)' && block docs/install.md cmake 2; } | project user C
cmake -S user -B build -G "Unix Makefiles" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_INSTALL_PREFIX="$work/prefix" \
    -DEBBPOOL_URL="file://$work/origin" -DEBBPOOL_COMMIT="$(git -C origin rev-parse HEAD)" >log 2>&1 || { cat log && exit 1; }
cmake --build build >/dev/null
cmake --install build >/dev/null
runs_the_example build/main

echo "No test, no installed file, no library that was not linked:"
(cd build && ctest -N) | grep -q 'Total Tests: 0'
test ! -e prefix
test -z "$(find build -name 'libebbpool*.so*')"
echo "No target but the libraries, no build type, no other language, and no flag but -I and -fexceptions:"
if cmake --build build --target help | grep -vE '^The|main|Continuous|Experimental|Nightly' |
    grep -vxE '\.\.\. (all .*|clean|depend|(edit|rebuild)_cache|install.*|list_install.*|test|ebbpool(_static|_core|_operations|_objects|_shared_objects)?)'; then
    exit 1
fi
if grep -E '^CMAKE_(BUILD_TYPE:STRING=.|CXX_COMPILER|Fortran)' build/CMakeCache.txt; then exit 1; fi
grep '"command".*/main.c' build/compile_commands.json >main-command
if tr ' ' '\n' <main-command | grep '^-' | grep -vE '^-(I.*|fexceptions|c|o)$'; then exit 1; fi
