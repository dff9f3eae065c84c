#include "profile/watch.h"

#include "base/sizes.h"
#include "command.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define FIRST_SAMPLE_SECONDS 0.002

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

/* A process that is killed, or ends by _exit, cannot say that its memory is gone. */
static sample take_sample(tallies *shared, double seconds) {
    sample taken = {.seconds = seconds};
    for (process_tally *each = shared->processes; each < shared->processes + MOST_PROCESSES;
         each++) {
        int id = each->id;
        if (id <= 0)
            continue;
        bool has_ended = kill(id, 0) != 0 && errno == ESRCH;
        uint64_t live_bytes = has_ended ? 0 : each->live_bytes;
        taken.live_bytes += live_bytes;
        taken.peak_bytes += ebb_larger(atomic_exchange(&each->peak_bytes, live_bytes), live_bytes);
        if (has_ended)
            atomic_compare_exchange_strong(&each->id, &id, 0);
    }
    return taken;
}

/* Gives how many times as far apart the samples now are. */
static int add_sample(outcome *run, sample taken) {
    run->peak_bytes = ebb_larger(run->peak_bytes, taken.peak_bytes);
    run->samples[run->sample_count++] = taken;
    if (run->sample_count < MOST_SAMPLES)
        return 1;
    run->sample_count /= 2;
    for (size_t i = 0; i < run->sample_count; i++) {
        uint64_t earlier_peak = run->samples[2 * i].peak_bytes;
        run->samples[i] = run->samples[2 * i + 1];
        run->samples[i].peak_bytes = ebb_larger(run->samples[i].peak_bytes, earlier_peak);
    }
    return 2;
}

/* A terminal sends its signals to the program itself, and so does a program to its own group. */
static void wait_and_forward(const sigset_t *signals, double seconds, pid_t child) {
    const struct timespec timeout = {(time_t)seconds, (long)(1e9 * fmod(seconds, 1))};
    siginfo_t sender;
    int number = sigtimedwait(signals, &sender, &timeout);
    if (number > 0 && number != SIGCHLD && sender.si_code != SI_KERNEL && sender.si_pid != child)
        kill(child, number);
}

/* The program starts with the mask and the handlers that this process was given. */
static pid_t start(const program *target, const sigset_t *signals) {
    sigset_t old_mask;
    sigprocmask(SIG_BLOCK, signals, &old_mask);
    sighandler_t old_handler = signal(SIGCHLD, SIG_DFL); /* If ignored, there is no status. */
    pid_t child = fork();
    if (child < 0)
        fail(EXIT_CANNOT_RUN, "cannot start %s: %s", target->path, strerror(errno));
    if (child > 0)
        return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* The one signal that cannot be forwarded. */
    signal(SIGCHLD, old_handler);
    sigprocmask(SIG_SETMASK, &old_mask, NULL);
    exec_with("libebbpool_profile.so", target);
}

void watch(const program *target, tallies *shared, outcome *run) {
    static const int awaited[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT,
                                  SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < EBB_COUNT_OF(awaited); i++)
        sigaddset(&signals, awaited[i]);
    const double began = now();
    const pid_t child = start(target, &signals);
    struct rusage usage = {0};
    double interval = FIRST_SAMPLE_SECONDS;
    for (double due = interval; wait4(child, &run->wait_status, WNOHANG, &usage) == 0;) {
        double elapsed = now() - began;
        if (elapsed >= due) {
            interval *= add_sample(run, take_sample(shared, elapsed));
            due = elapsed + interval;
        }
        wait_and_forward(&signals, due - elapsed, child);
    }
    run->seconds = now() - began;
    add_sample(run, take_sample(shared, run->seconds));
    run->user_seconds = seconds_of(usage.ru_utime);
    run->system_seconds = seconds_of(usage.ru_stime);
    run->page_faults = (uint64_t)usage.ru_minflt;
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
}
