#!/bin/sh
# Fails if a file includes a header of a layer that it may not use. See docs/architecture.md.
set -eu
cd "$(dirname "$0")/.."

# The private folders, then the public headers, that code in a folder may include.
allowed() {
    case $1 in
    src/base) echo 'base ebbpool/base.h' ;;
    src/device) echo "$(allowed src/base) device ebbpool/device.h ebbpool/wrap.h backends/backend.h" ;;
    src/array) echo "$(allowed src/device) array ebbpool/dtype.h ebbpool/array.h ebbpool/dlpack.h" ;;
    src/check) echo "$(allowed src/array) check" ;;
    src/allocator) echo "$(allowed src/check) allocator" ;;
    src/cache) echo "$(allowed src/allocator) cache ebbpool/cache.h" ;;
    src/pool) echo "$(allowed src/allocator) pool ebbpool/pool.h ebbpool/scope.h" ;;
    src/kernel) echo "$(allowed src/array) kernel ebbpool/kernel.h ebbpool/internal" ;;
    src/builtin) echo "$(allowed src/kernel) builtin" ;;
    src/copy) echo "$(allowed src/builtin) copy" ;;
    src/ops | src/ops/kernels)
        echo "$(allowed src/copy) ops ops/kernels backends/backend_blas.h ebbpool/ops.h ebbpool/blas.h"
        ;;
    src/backends) echo 'ebbpool/device.h ebbpool/dtype.h backends' ;;
    src/backends/*) echo "$(allowed src/base) ${1#src/} $(allowed src/backends) ebbpool/dtype.h ebbpool/internal/embed.h" ;;
    include/*) echo 'ebbpool.h ebbpool ebbpool/internal' ;;
    include) echo 'ebbpool ebbpool/internal' ;;
    bindings/cpp) echo 'ebbpool.h ebbpool/internal/definitions.hpp ebbpool/internal/allocators.hpp' ;;
    bindings/fortran) echo 'ebbpool.h variables.h' ;;
    bindings/python) echo 'ebbpool.h base/settings.h' ;;
    bindings/*) echo 'ebbpool.h' ;;
    command | command/preload | command/profile)
        echo "ebbpool.h ebbpool/cache.h base . ${1#command/} cache/lock.h"
        ;;
    examples) echo 'ebbpool .' ;;
    examples/*) echo "ebbpool.h ebbpool ${1#examples/}" ;;
    esac
}

faults=$(grep -rE '^ *# *include *("|<ebbpool)' src include examples bindings command | while IFS= read -r line; do
    file=${line%%:*}
    header=$(echo "$line" | sed -E 's/.*include *["<]([^">]*).*/\1/')
    case " $(allowed "$(dirname "$file")") " in
    *" $header "* | *" $(dirname "$header") "*) ;;
    *) echo "$file may not include $header" ;;
    esac
done)
[ -z "$faults" ] || { echo "$faults" >&2 && exit 1; }
