#!/bin/sh
# Tests scripts/gpu-check.sh itself, on a build whose programs are all one small script.
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
script=$root/scripts/gpu-check.sh
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"
mkdir -p build/tests build/examples build/bench tools

# It notes each call. With FAULT set, the test "faults" fails, and spoils the test after it.
cat >program <<'EOF'
#!/bin/sh
echo "${0##*/} $*" >>calls
echo "${0##*/} $* mode ${EBB_MODE:-} shard ${TEST_SHARD:-}" \
    "validation ${MTL_SHADER_VALIDATION:-} ${MTL_SHADER_VALIDATION_THREADGROUP_MEMORY:-}" >>settings
case ${0##*/}:$*:${FAULT:-} in
devices:*) printf 'cpu       A processor\n%b\n' "${CARD:-cuda:0 A card}" ;;
is_gpu:*) [ -z "${IS_CPU:-}" ] ;;
getconf:*) echo 3 ;;
nvidia-smi:*compute_mode*) echo "${COMPUTE_MODE:-Default}" ;;
nvidia-smi:--query*) printf '80000\n%s\n' "${FREE:-80000}" ;;
make:*test_conformance*:slow-build) trap 'touch tidied-up' TERM && sleep 600 ;;
make:*bench*:bad-build) exit 2 ;;
*--list:*) printf 'before\nskipped\nfaults\nafter\n' ;;
test_conformance:cuda:crash) printf 'ok   before\nskip skipped: a reason\n' && exit 1 ;;
test_conformance:cuda\ faults:crash) echo "an illegal address" && exit 1 ;;
test_conformance:cuda:hang) echo "about to hang" && touch hanging && sleep 600 ;;
test_conformance:cuda:meet) # Ends only if all three shards run at once.
    touch "met-${TEST_SHARD%/*}"
    until [ -e met-1 ] && [ -e met-2 ] && [ -e met-3 ]; do sleep 0.1; done
    ;;
bench:*) # Ends only if its figure is shown while it runs.
    cp output output-at-benchmark && echo "a figure for $*"
    until grep -qx "a figure for $*" output; do sleep 0.1; done
    ;;
esac
EOF
chmod +x program
examples=$(sed -n 's/^examples="\(.*\)"/\1/p' "$script")
for name in devices demo thrust_sort $examples; do ln -s "$work/program" "build/examples/$name"; done
for name in $(grep -o 'tests/[a-z_]*"' "$script" | tr -d '"' | sort -u) tests/test_opencl bench/bench; do
    ln -s "$work/program" "build/$name"
done
for name in nvidia-smi compute-sanitizer getconf make; do ln -s "$work/program" "tools/$name"; done
PATH=$work/tools:$PATH

fail() {
    echo "failed: $*" >&2
    cat output calls >&2
    exit 1
}

# check STATUS OPTION...
check() {
    expected=$1 status=0
    shift
    rm -rf calls settings "the logs" && touch calls
    "$script" --logs "the logs" "$@" build >output 2>&1 || status=$?
    [ "$status" = "$expected" ] || fail "the status is $status with the options: $*"
}

has() {
    grep -q -e "$2" "$1" || fail "$1 lacks \"$2\""
}

lacks() {
    ! grep -q -e "$2" "$1" || fail "$1 has \"$2\""
}

check 0
lacks calls ^make
lacks calls managed
lacks output 'not run'
has calls '^gpu_interop cuda$'
has calls '^compute-sanitizer --tool memcheck --error-exitcode 1 .*test_conformance cuda'
has output 'a figure for cuda'
has output-at-benchmark '^passed *conformance-fast'
lacks output-at-benchmark operations.'('
[ "$(find "the logs" -type f | wc -l)" -eq 1 ] || fail "there is not one archive"
tar -xzOf "the logs"/*.tar.gz >archived
has archived 'a figure for cuda'
has archived '^passed *memcheck-kernels'
has settings '^test_conformance cuda mode off shard 3/3'
has settings '^test_cuda cuda mode fast shard  '
has settings '^test_conformance cuda:pinned'
lacks settings 'cuda:pinned.* shard [0-9]'

# Each part builds what it runs, just before it runs that, and no other part's programs.
check 0 --make --only "first benchmarks suites"
lacks calls '^make.*\(demo\| all\)'
programs=$(sed -n 's/^\(test_[a-z]*\|gpu_interop\|bench\) .*/\1/p' calls | sort -u)
for name in $programs; do
    grep -m 1 -w "$name" calls | grep -q ^make || fail "$name ran before it was built"
done
export FAULT=bad-build
check 1 --make --only "benchmarks suites"
has output '^FAILED *build-benchmarks'
has output '^passed *operations'

FAULT=meet
check 0 --only first
unset FAULT
for scarce in FREE=3000 COMPUTE_MODE=Exclusive_Process; do
    (export "${scarce?}" && check 0 --only first && has output 'processes at once: 1$')
done

# The simulated GPU cannot run these programs, so it cannot show that they take no managed memory.
# Kokkos's "unmanaged" and DLPack's "DLManaged" are something else.
status=0
grep -rlE '(^|[^nL])[Mm]anaged|MANAGED' "$root/bench" "$root/examples" "$root/tests/backends/cuda/interop.cu" || status=$?
[ $status = 1 ] || fail "those files are missing, or may take managed memory"

check 0 --only "managed default"
sed -n '/cuda:managed/,$p' calls | grep -v managed >after-managed || true
has calls '^test_cache cuda:managed'
lacks after-managed .

export FREE=1000
check 1 --only managed
lacks calls cuda:managed
unset FREE

export FAULT=crash
check 1 --only first --processes 1
has output '^FAILED *conformance-fast.faults'
has output 'an illegal address'
has output '^passed *conformance-fast.after'
lacks calls 'cuda before'
lacks calls 'cuda skipped'
lacks calls '^bench'

FAULT=hang
check 1 --only first --processes 1 --patience 0.02
has output '^FAILED *conformance-fast (out of time'

# However patient the limits, the deadline holds. It covers the build too.
check 3 --only "first suites" --processes 1 --patience 100 --deadline 3
has output '^left out *the rest of conformance-fast'
has output 'run again with ONLY="first suites"'
lacks calls test_operations
tar -xzOf "the logs"/*.tar.gz >archived
has archived 'about to hang'
FAULT=slow-build
check 3 --make --only "first examples" --deadline 3
has output '^left out *the rest of build-first'
has output '^left out *all of the part "examples"'
[ -e tidied-up ] || fail "make was killed before it could delete half-written files"

# A run that is told to end stops its programs, or it would never return, and keeps their logs.
FAULT=hang
rm -rf hanging "the logs"
"$script" --logs "the logs" --patience 100 --only first build >output 2>&1 &
until [ -e hanging ]; do sleep 0.1; done
kill $!
wait $! && fail "a run that was ended gave status 0"
tar -xzOf "the logs"/*.tar.gz >archived
has archived 'about to hang'
unset FAULT

export CARD='cuda      absent: no driver\nopencl:0  A card\nopencl:1  A processor'
check 0
has calls '^test_operations opencl'
has calls '^bench opencl-kernels'
lacks calls 'cuda\|nvidia'
(export IS_CPU=yes && check 1 && has output 'needs a real GPU')
CARD='cuda:0    A card\nopencl:0  The same card'
check 0 --gpu opencl --only first
has calls '^test_conformance opencl'

# The complex gemm would not fit in threadgroup memory if Metal checked that too.
CARD='metal:0   An Apple GPU'
check 0 --only suites
has settings '^test_operations metal .* validation 1 0'
lacks settings '^test_operations metal .* validation 1 1'
has settings '^test_conformance metal .* validation 1 1'
unset CARD

"$script" --only managed build cuda >output 2>&1 && fail "a rehearsal ran on a card"
has output 'needs a simulated GPU'
export CARD="cuda:0 simulated GPU 0"
check 1
has output 'needs a real GPU'

check 2 --only nothing
has output 'Choose from: default first'
check 2 --patience soon
check 2 --deadline 0
check 2 --gpu abacus
echo "gpu-check.sh behaves."
