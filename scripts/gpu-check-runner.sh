# shellcheck shell=sh
# How gpu-check.sh runs programs: several at once, each under a time limit, all under a deadline,
# and with a log for each. Results are printed as they come.

# start_runner FOLDER PATIENCE DEADLINE: the last is a time as `date +%s` gives it.
start_runner() {
    patience=$2 deadline=$3 part='' suffix=''
    mkdir -p "$1" && work=$(mktemp -d) || exit 2
    trap 'rm -r "$work"' EXIT
    trap 'touch "$work/stop"; wait; save_logs; exit 130' HUP INT TERM
    title=gpu-check-$(date -u +%Y%m%d-%H%M%S)-$$
    archive=$1/$title.tar.gz
    logs=$work/$title
    mkdir "$logs"
    mkfifo "$work/slots"
    exec 3<>"$work/slots"
}

# The pipe on descriptor 3 holds a line for each program that may yet start.
allow_at_once() {
    yes '' | head -n "$1" >&3
}

# Runs a function in the background, once a slot is free.
spawn() {
    read -r _ <&3
    {
        ("$@") 3>&-
        echo >&3
    } &
}

# Runs a function with nothing beside it.
alone() {
    wait
    spawn "$@"
    wait
}

# Rewritten after each result, so that a run which is killed still leaves its logs. tar gives
# status 1 if a log grows meanwhile.
save_logs() {
    draft=$(mktemp "$archive.XXXXXX") || return
    tar -czf "$draft" -C "$work" "$title" 2>/dev/null
    [ $? -le 1 ] && chmod a+r "$draft" && mv "$draft" "$archive"
}

report() {
    printf '%-8s %s\n' "$1" "$2" | tee -a "$logs/results.txt"
    save_logs
}

is_too_late() {
    [ "$(date +%s)" -ge "$deadline" ] || [ -e "$work/stop" ]
}

leave_out() {
    echo "$part" >>"$work/unfinished-parts"
    report 'left out' "$1"
}

# limited SECONDS COMMAND...: ends the command and its children at the limit, with status 124, or
# at the deadline, with 125. macOS has perl, and no `timeout`.
limited() {
    perl -e '
        my ($stop_file, $deadline, $patience, $seconds) = splice @ARGV, 0, 4;
        my $child = fork() // die "cannot fork: $!";
        if ($child == 0) { setpgrp; exec @ARGV or exit 127 }
        sub end_child { # TERM comes first, so that make deletes the files that it has half written.
            alarm 0;
            kill "TERM", -$child;
            select undef, undef, undef, 0.5;
            kill "KILL", -$child, $child;
            exit shift;
        }
        $SIG{$_} = sub { end_child 125 } for qw(HUP INT TERM);
        $SIG{ALRM} = sub {
            end_child 125 if time >= $deadline || -e $stop_file;
            end_child 124 if time > $^T + $patience * $seconds;
            alarm 1;
        };
        alarm 1;
        waitpid $child, 0;
        $SIG{ALRM} = sub {}; # perl drops its handlers as it exits, and an alarm would then end it.
        alarm 0;
        exit($? & 127 ? 128 + ($? & 127) : $? >> 8)' \
        "$work/stop" "$deadline" "$patience" "$@" </dev/null
}

# run [--show] NAME SECONDS COMMAND...: fails only if the command does. --show prints its output too.
run() {
    shows=''
    if [ "$1" = --show ]; then shows=yes && shift; fi
    name=$1$suffix seconds=$2
    shift 2
    log=$logs/$name.log
    if is_too_late; then
        leave_out "$name"
        return 0
    elif ! command -v "$1" >/dev/null; then
        report 'not run' "$name (${1##*/} was not built)"
        return 0
    fi
    started=$(date +%s)
    if [ -z "$shows" ]; then
        limited "$seconds" "$@" >"$log" 2>&1
        status=$?
    else
        { limited "$seconds" "$@" 2>&1; echo $? >"$work/status"; } | tee "$log"
        status=$(cat "$work/status")
    fi
    took="$(($(date +%s) - started)) s"
    case $status in
    0) report passed "$name ($took)" ;;
    77) report 'not run' "$name (each of its tests skipped itself)" ;;
    124) report FAILED "$name (out of time after $took: see PATIENCE)" ;;
    125)
        if grep -q '^FAIL ' "$log"; then report FAILED "$name (before it was stopped)"; fi
        leave_out "the rest of $name (stopped after $took)"
        ;;
    *) report FAILED "$name (status $status after $took)" ;;
    esac
    case $status in 0 | 77 | 125) return 0 ;; esac
    [ -n "$shows" ] || grep -v -e '^ok ' -e '^skip ' "$log" | tail -n 20 | sed 's/^/    /'
    return 1
}

# run_tests NAME SECONDS PROGRAM DEVICE [FILTER...]
# One fault spoils the process for all later tests. So after a failure, each test that did not pass
# gets a process of its own, for as long as the suite's limit lasts once more.
run_tests() {
    run "$@" && return
    suite_name=$1 suite_seconds=$2 suite_log=$log program=$3 device=$4
    shift 2
    last_start=$(perl -e 'print int(time + shift() * shift())' "$suite_seconds" "$patience")
    tests_to_repeat=$(limited "$suite_seconds" "$@" --list)
    unset TEST_SHARD
    for test in $tests_to_repeat; do
        if grep -qx -e "ok  *$test" -e "skip $test: .*" "$suite_log"; then
            continue
        elif [ "$(date +%s)" -gt "$last_start" ] || is_too_late; then
            report 'not run' "$suite_name.$test$suffix and the rest alone (out of time)"
            break
        fi
        run "$suite_name.$test" "$suite_seconds" "$program" "$device" "$test"
    done
}

# with VARIABLE=VALUE COMMAND..., under spawn or alone, since the variable stays set.
with() {
    export "${1?}"
    shift
    "$@"
}

# Gives 1 if something failed or nothing passed, and else 3 if something was left out.
summarise() {
    wait
    save_logs
    results=$logs/results.txt
    echo
    grep -v '^passed' "$results"
    echo "$(grep -c '^passed' "$results") passed, $(grep -c '^FAILED' "$results") failed," \
        "$(grep -c '^left out' "$results") left out. The logs are in $archive"
    [ ! -e "$work/unfinished-parts" ] ||
        echo "The deadline came first. For the rest, raise DEADLINE, or run again with" \
            "ONLY=\"$(sort -u "$work/unfinished-parts" | xargs)\""
    if grep -q '^FAILED' "$results"; then
        return 1
    elif [ -e "$work/unfinished-parts" ]; then
        return 3
    fi
    grep -v '^passed *build-' "$results" | grep -q '^passed'
}
