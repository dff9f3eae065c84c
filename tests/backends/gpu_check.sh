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
cat >program <<'END'
#!/bin/sh
echo "${0##*/} $*" >>calls
case ${0##*/}:$*:${FAULT:-} in
devices:*) echo "cuda:0 ${CARD:-A card}" ;;
nvidia-smi:--query*) printf '80000\n%s\n' "${FREE:-80000}" ;;
*--list:*) printf 'before\nskipped\nfaults\nafter\n' ;;
test_conformance:cuda:crash) printf 'ok   before\nskip skipped: a reason\n' && exit 1 ;;
test_conformance:cuda\ faults:crash) echo "an illegal address" && exit 1 ;;
test_conformance:cuda:hang) sleep 600 ;;
bench:*) cp output output-at-benchmark && echo "a figure for $*" ;;
esac
END
chmod +x program
examples=$(sed -n 's/^examples="\(.*\)"/\1/p' "$script")
for name in devices demo thrust_sort $examples; do ln -s "$work/program" "build/examples/$name"; done
for name in $(grep -o 'tests/[a-z_]*"' "$script" | tr -d '"' | sort -u) bench/bench; do
    ln -s "$work/program" "build/$name"
done
for name in nvidia-smi compute-sanitizer; do ln -s "$work/program" "tools/$name"; done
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
    rm -rf calls "the logs" && touch calls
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
check 1 --only first
has output '^FAILED *conformance-fast.faults'
has output 'an illegal address'
has output '^passed *conformance-fast.after'
lacks calls 'cuda before'
lacks calls 'cuda skipped'
lacks calls '^bench'

FAULT=hang
check 1 --only first --patience 0.04
has output '^FAILED *conformance-fast (out of time'

"$script" --only managed build cuda >output 2>&1 && fail "a rehearsal ran on a card"
has output 'needs a simulated GPU'
export CARD="simulated GPU 0"
check 1
has output 'needs a real GPU'

check 2 --only nothing
has output 'Choose from: default first'
check 2 --patience soon
echo "gpu-check.sh behaves."
