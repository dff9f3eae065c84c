#!/bin/sh
# mpi.sh MPIEXEC PROGRAM DEVICE SECOND: the result on 2 ranks is that on 1, no warm step allocates,
# and rank 1 takes the device SECOND.
set -eu
log=$(mktemp)
trap 'cat "$log"; rm "$log"' EXIT
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export OMPI_MCA_btl=self,vader OMPI_MCA_pml=ob1 OMPI_MCA_plm=isolated OMPI_MCA_btl_vader_single_copy_mechanism=none

one=$("$1" -n 1 "$2" "$3" 2>"$log")
two=$("$1" -n 2 "$2" "$3" 2>"$log")
printf '%s\n' "$one" "$two"
test "$one" = "$two"
echo "$two" | grep -q 'with 0 allocations'
grep -q "rank 1 uses $4" "$log"
