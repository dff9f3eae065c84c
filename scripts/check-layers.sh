#!/bin/sh
# Fails if a file includes a header of a layer that it may not use, if a file of src calls the
# system other than through src/os, or if a file asks which system it is on. See docs/architecture.md.
set -eu
cd "$(dirname "$0")/.."

# The private folders, then the public headers, that code in a folder may include.
allowed() {
    case $1 in
    src/os) echo 'os os/posix os/windows' ;;
    src/os/*) echo "os ${1#src/}" ;;
    src/base) echo 'os base ebbpool/base.h ebbpool/internal/embed.h' ;;
    src/device) echo "$(allowed src/base) device ebbpool/device.h ebbpool/wrap.h backends/backend.h" ;;
    src/array) echo "$(allowed src/device) array ebbpool/dtype.h ebbpool/array.h ebbpool/dlpack.h" ;;
    src/check) echo "$(allowed src/array) check" ;;
    src/allocator) echo "$(allowed src/check) allocator" ;;
    src/cache) echo "$(allowed src/allocator) cache ebbpool/cache.h" ;;
    src/pool) echo "$(allowed src/allocator) pool ebbpool/pool.h ebbpool/scope.h" ;;
    src/program) echo "$(allowed src/array) program ebbpool/internal" ;;
    src/text) echo "$(allowed src/program) text" ;;
    src/launch) echo "$(allowed src/text) launch ebbpool/kernel.h ebbpool/team.h" ;;
    src/loops) echo "$(allowed src/launch) loops" ;;
    src/loops/formulas) echo "$(allowed src/loops) loops/formulas" ;;
    src/expr) echo "$(allowed src/loops/formulas) expr ebbpool/expressions.h" ;;
    src/ops) echo "$(allowed src/expr) ops ebbpool/ops.h ebbpool/blas.h ebbpool/primitives.h" ;;
    src/ops/sparse) echo "$(allowed src/ops/blas) $(allowed src/ops/primitives) ops/sparse ebbpool/sparse.h" ;;
    src/ops/*) echo "$(allowed src/ops) ${1#src/} backends/backend_blas.h" ;;
    src/backends) echo 'ebbpool/device.h ebbpool/dtype.h base/text.h backends' ;;
    src/backends/*) echo "$(allowed src/base) ${1#src/} $(allowed src/backends)" ;;
    include/*) echo 'ebbpool.h ebbpool ebbpool/internal' ;;
    include) echo 'ebbpool ebbpool/internal' ;;
    bindings/cpp) echo 'ebbpool.h ebbpool/internal/definitions.hpp ebbpool/internal/allocators.hpp' ;;
    bindings/fortran) echo 'ebbpool.h variables.h' ;;
    bindings/python/native)
        echo 'ebbpool.h . base/settings.h array/dlpack_layout.h' \
            'base/disk_cache.h base/text.h os/loader.h array/dtype.h program/program.h program/fields.h launch/threads.h'
        ;;
    bindings/*) echo 'ebbpool.h' ;;
    command | command/preload | command/profile)
        echo "ebbpool.h ebbpool/cache.h os os/posix base . ${1#command/} cache/balance.h cache/census.h cache/lock.h"
        ;;
    examples) echo 'ebbpool .' ;;
    examples/posix | examples/windows) echo page_faults.h ;;
    examples/*) echo "ebbpool.h ebbpool ${1#examples/}" ;;
    esac
}

misplaced_includes() {
    grep -rE '^ *# *include *("|<ebbpool)' src include examples bindings command | while IFS= read -r line; do
        file=${line%%:*}
        header=$(echo "$line" | sed -E 's/.*include *["<]([^">]*).*/\1/')
        case " $(allowed "$(dirname "$file")") " in
        *" $header "* | *" $(dirname "$header") "*) ;;
        *) echo "$file may not include $header" ;;
        esac
    done
}

# These lead to no call of the system. search.h has a tree, sys/types.h the byte order, and
# immintrin.h the processor's instructions. Only Metal's compiler reads metal_stdlib.
harmless='wrapping\.c:.*<search\.h>|constants\.c:.*<sys/types\.h>|<immintrin\.h>|<metal_stdlib>'
# Standard C, less the headers that wrap the system: locale.h, signal.h, threads.h and time.h.
standard='assert|complex|ctype|errno|fenv|float|inttypes|limits|math|setjmp|string'
standard="$standard|std(align|arg|atomic|bool|def|int|io|lib)"

system_includes() {
    grep -rnE '^ *# *include *<' src | grep -vE "^src/os/|<ebbpool|<($standard)\.h>|$harmless" |
        sed 's|$|: only src/os may include this|'
}

# The headers of src/os bring some of the system's with them, so the compiler would allow these.
# Comments and strings may name them.
system_names() {
    find src -name '*.[ch]' ! -path 'src/os/*' -exec awk '
        { code = $0; gsub(/"[^"]*"/, "", code); sub(/(^ *\* |\/\*).*/, "", code) }
        code ~ /(^|[^A-Za-z0-9_])(pthread_|PTHREAD_|sched_|clock_get|dl(open|close|sym|addr|error)|m(un|re)?map|madvise)/ {
            print FILENAME ":" FNR ":" $0 ": only src/os may name this"
        }' {} +
}

# Two public headers may ask, for linkage and for embedding.
may_ask='^(src/os/|include/ebbpool/(base|internal/embed)\.h)'
systems='_WIN(32|64)|_MSC_VER|_UCRT|__(MINGW(32|64)|CYGWIN|APPLE|MACH|ELF|GLIBC|linux|unix)(__)?'

# A list such as X(_WIN32) only passes the host's macros on to a device.
questions_of_system() {
    grep -rnIE "(^ *# *(el)?if(n?def)? +|defined *\(? *|[!&|] *)($systems)([^A-Za-z0-9_]|\$)" \
        src include examples bindings command | grep -vE "$may_ask" |
        sed 's|$|: ask for a capability that <ebbpool/base.h> or src/os names|'
}

faults=$(misplaced_includes && system_includes && system_names && questions_of_system)
[ -z "$faults" ] || { echo "$faults" >&2 && exit 1; }
