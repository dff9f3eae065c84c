#!/bin/sh
# The path that a user takes, on one solver: profile, run, move to scopes, fuse.
# Takes a build folder, and then any arguments for the solver.
set -eu
ebbpool=$1/bin/ebbpool
solver=$1/examples/porting
shift

show() {
    printf '\n%s\n$ ' "$1"
    shift
    echo "$@"
    "$@" 2>&1
}

show "A plain C solver, which mallocs two temporaries at each step:" "${solver}_plain" "$@"
if "$ebbpool" run true; then
    show "1. Profile it." "$ebbpool" profile "${solver}_plain" "$@"
    show "2. Run it on the cache, without rebuilding." "$ebbpool" run "${solver}_plain" "$@"
fi
show "3. Move its temporaries to a scope (examples/porting/scopes.c)." "${solver}_scopes" "$@"
show "4. Fuse its passes into one kernel (examples/porting/fused.c)." "${solver}_fused" "$@"
show "That kernel also runs on each of these (docs/porting.md):" "$ebbpool" devices
