#!/bin/sh
# CMake's own `make install` builds what it installs, in a fresh tree and after a change.
# shellcheck source=tests/packaging/outside.sh
. "$(dirname "$0")/outside.sh"

mkdir source
for part in CMakeLists.txt LICENSE bindings cmake command include scripts src; do cp -r "$root/$part" source; done
cmake -S source -B build -G "Unix Makefiles" -DCMAKE_INSTALL_PREFIX="$work/prefix" -DCMAKE_INSTALL_LIBDIR=lib \
    -DCMAKE_BUILD_TYPE=None -DBUILD_TESTING=OFF -DEBB_FORTRAN=OFF >/dev/null
make -C build install >/dev/null

# The installer takes a file that is within a second of the installed one for the same.
touch -t 200001010000 prefix/lib/libebbpool.*
echo 'const char ebb_mark[] = "a later change";' >>source/src/base/version.c
make -C build install >/dev/null
grep -q 'a later change' prefix/lib/libebbpool.so
grep -q 'a later change' prefix/lib/libebbpool.a
