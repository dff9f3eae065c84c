/* Running the program, and noting its live bytes meanwhile. */
#ifndef EBB_PROFILE_WATCH_H
#define EBB_PROFILE_WATCH_H

#include "launch.h"
#include "tallies.h"

#include <stddef.h>

#define MOST_SAMPLES 512

/* The live bytes of large allocations in all processes, since the sample before. */
typedef struct {
    double seconds;
    uint64_t live_bytes; /* At its end. */
    uint64_t peak_bytes; /* The sum of each process's most. */
} sample;

typedef struct {
    int wait_status;
    double seconds;
    double user_seconds; /* These three are of all the processes that have ended. */
    double system_seconds;
    uint64_t page_faults;
    uint64_t resident_pages; /* The most that any one of them had. */
    uint64_t peak_bytes;
    sample samples[MOST_SAMPLES]; /* When they are full, each two become one. */
    size_t sample_count;
} outcome;

/* Returns when the program has ended. It gets the signals that other processes send to this one. */
void watch(const program *target, tallies *shared, outcome *run);

#endif
