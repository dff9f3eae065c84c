#!/bin/sh
# Whatever the language, flags and pragmas, ebbpool-lint finds the same bugs, or says that it cannot.
# shellcheck source=tests/packaging/outside.sh
. "$(dirname "$0")/outside.sh"

cat >bugs.c <<'END'
#include <ebbpool.h>
#include <stdlib.h>
void use(double *);
void freed(int n) { EBB_SCOPE(s); double *p = ebb_new(s, double, n); use(p); free(p); }
double *returned(int n) { EBB_SCOPE(s); return ebb_new(s, double, n); }
double late(int n) { double *p; { EBB_SCOPE(s); p = ebb_new(s, double, n); use(p); } return *p; }
double *kept;
void stored(int n) { EBB_SCOPE(s); kept = ebb_new(s, double, n); }
END
head -n 3 bugs.c >clean.c

# lint STATUS COMMAND...
lint() {
    expected=$1
    shift
    echo "$*"
    status=0
    "$root/scripts/ebbpool-lint" "$@" -isystem "$root/include" 2>log || status=$?
    [ "$status" = "$expected" ] || { cat log && echo "The status is $status, and not $expected." && exit 1; }
}

finds_the_bugs() {
    lint 1 "$@"
    found=$(sed -nE 's/^bugs[.][a-z]+:([0-9]+):.*/\1/p' log | sort -u | tr -d '\n')
    [ "$found" = "$lines" ] || { cat log && echo "The lines are $found, and not $lines." && exit 1; }
}

refuses() {
    message=$1
    shift
    lint 2 "$@"
    grep "$message" log
}

echo '-w "-fsyntax-only" bugs.c' >response
cat >pragmas.h <<'END'
#pragma GCC diagnostic ignored "-Wreturn-local-addr"
#pragma GCC diagnostic ignored "-Wdangling-pointer"
_Pragma("GCC diagnostic ignored \"-Wfree-nonheap-object\"")
#pragma GCC optimize("O0")
END
for compiler in "$CC" clang; do
    lines=4568
    [ "$compiler" != clang ] || lines=458
    finds_the_bugs "$compiler" bugs.c -w -E -MM -c -o bugs.o -O0 -g -flto -fno-builtin -fsanitize=address \
        -fdiagnostics-color=always -fdiagnostics-format=json -fmax-errors=1 -fmessage-length=20 -Werror
    finds_the_bugs "$compiler" bugs.c -Wno-return-local-addr -Wno-free-nonheap-object -include pragmas.h
    finds_the_bugs env "$compiler" @response
    lint 0 "$compiler" -w clean.c -c -o clean.o -MD -lm
    refuses 'pragmas.h is not named as' "$compiler" clean.c pragmas.h
    { echo '#undef EBB_LINT' && cat bugs.c; } >undefined.c
    refuses 'leave EBB_LINT defined' "$compiler" undefined.c
done
test ! -e bugs.o && test ! -e clean.o && test ! -e clean.d

lines=4568
cp bugs.c bugs.inc
finds_the_bugs "$CC" -x c++ bugs.inc

# shellcheck disable=SC2016 # It is the text of a script.
printf '#!/bin/sh\nexec "$CC" -w "$@"\n' >silent
chmod +x silent
refuses 'misses known bugs' ./silent bugs.c
refuses 'misses known bugs' clang -Xclang -analyzer-disable-all-checks bugs.c
refuses 'gcc 12 or later' "$CC" -U__GNUC__ -D__GNUC__=11 bugs.c
refuses 'gcc 12 or later' true bugs.c

export LC_ALL=C.utf8 LANGUAGE=de
if ! echo 'int x = ;' | "$CC" -x c -fsyntax-only - 2>&1 | grep -q Fehler; then
    echo "skipped: a translated gcc, which needs its locales"
    [ "${NO_SKIP:-0}" != 1 ]
fi
finds_the_bugs "$CC" bugs.c
