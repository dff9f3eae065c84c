#!/bin/sh
# Installs a cross-build for Windows, and uses it under wine by find_package and by pkg-config.
build=$1
# shellcheck source=tests/packaging/outside.sh
. "$(dirname "$0")/../packaging/outside.sh"

cmake --install "$build" --prefix "$work/prefix" >/dev/null
dll=prefix/bin/libebbpool-1.dll

for library in ebbpool static; do
    echo "find_package, with ebbpool::$library"
    block docs/install.md cmake 1 | sed "s/ebbpool::ebbpool/ebbpool::$library/" | project "$library" C
    cmake -S "$library" -B "$library/build" -DCMAKE_TOOLCHAIN_FILE="$TOOLCHAIN" \
        -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH="$work/prefix" >/dev/null
    cmake --build "$library/build" >/dev/null
done
runs_the_example wine static/build/main.exe
export WINEPATH="$WINEPATH;$work/prefix/bin"
runs_the_example wine ebbpool/build/main.exe

echo "The DLL needs only Windows' own, and exports only the library's names:"
"$OBJDUMP" -p "$dll" >headers
if grep 'DLL Name' headers | grep -viE ' (kernel32|msvcrt|api-ms-win-crt-.*|ntdll|advapi32|bcrypt)\.dll'; then exit 1; fi
sed -n '/^\[Ordinal.Name Pointer\]/,/^$/s/.*\] \([a-z_].*\)/\1/p' headers >exports
grep -qx ebb_local_pool exports
if grep -v '^ebb_' exports || grep -x ebb_pages_map exports; then exit 1; fi

case $CC in *gcc*) ;; *) exit ;; esac

echo "pkg-config, with a kernel whose loops spill AVX registers:"
cat >kernel.h <<'END'
#include <ebbpool/kernel.h>
EBB_KERNEL_FILE("kernel.h");
EBB_KERNEL(spill, (i), EBB_ARRAY(float, 1) x) {
    float powers[24] = {ebb_at(x, i)}, total = 0;
#pragma GCC unroll 24
    for (int n = 1; n < 24; n++)
        powers[n] = powers[n - 1] * powers[0] + (float)n;
#pragma GCC unroll 24
    for (int n = 0; n < 24; n++)
        total = total * powers[23 - n] + powers[n];
    ebb_at(x, i) = total;
}
END
cat >kernel.c <<'END'
#include <ebbpool.h>
#include "kernel.h"
#ifdef EBB_UNALIGNED_VECTOR_MOVES
/* Debian's gcc never writes this, but others do. */
void spill_as_upstream(void) { __asm__("vmovaps %ymm0, (%rsp)"); }
#endif
int main(void) {
    EBB_SCOPE(s);
    return ebb_launch(spill, (1000), ebb_zeros(s, EBB_F32, 1000));
}
END
export PKG_CONFIG_PATH="$work/prefix/lib/pkgconfig"
# shellcheck disable=SC2046 # The flags are separate words.
"$CC" -O3 -I. kernel.c -o kernel.exe $(pkg-config --cflags --libs ebbpool)
wine kernel.exe
"$OBJDUMP" -d kernel.exe "$dll" >code
"$OBJDUMP" -d kernel.exe | grep -q 'vmulps.*%ymm'
if grep -E 'vmov(ap[sd]|dqa).*%[yz]mm' code; then exit 1; fi

echo "Without the assembler's flag, a kernel keeps to SSE, and AVX is refused:"
"$CC" -O3 -I. -Iprefix/include -c kernel.c -o kernel.o
if "$OBJDUMP" -d kernel.o | grep '%ymm'; then exit 1; fi
if "$CC" -mavx2 -I. -Iprefix/include -fsyntax-only kernel.c 2>errors; then exit 1; fi
grep 'error.*-muse-unaligned-vector-move' errors

echo "A compiler that is not mingw-w64's is told which to use:"
if "$CC" -U__MINGW64__ -Iprefix/include -fsyntax-only ebbpool/main.c 2>errors; then exit 1; fi
grep "error.*needs mingw-w64's gcc or clang" errors
