/* The *tallies* of a profile: one region of fixed size, which the command and every process of the
 * program map. Nothing has to be written out at exit, so a crash loses nothing. It has no lock that
 * a process could die with. All zeros is an empty one. */
#ifndef EBB_COMMAND_TALLIES_H
#define EBB_COMMAND_TALLIES_H

#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    MOST_FRAMES = 20, /* Without optimisation, a container is up to a dozen calls deep. */
    MOST_STACKS = 8192,
    MOST_MODULES = 512,
    MOST_PROCESSES = 1024
};

/* The stacks and the modules are hash tables, whose members start with this. A process claims one
 * by setting its hash, and fills it in before it sets `is_filled`. Member 0 is never claimed, and
 * stands for all that found no room. */
typedef struct {
    _Atomic uint64_t hash;
    atomic_bool is_filled;
} tally_key;

/* A program's or a library's file. */
typedef struct {
    tally_key key;
    char path[PATH_MAX];
} module_tally;

/* A call, by an address that is the same in every process: that in the module's file. */
typedef struct {
    uint64_t module;
    uint64_t address;
} frame;

typedef enum {
    CALLS,
    BYTES,
    FREES,
    ESCAPES,         /* Allocations that no scope could have held: see ledger.h. */
    FAULTS,          /* These four are estimates from a sample. */
    FRESH_PAGES,     /* That became resident. With huge pages, one fault brings in many. */
    REPEATED_FAULTS, /* The part of those two that reusing freed memory would spare. */
    REPEATED_PAGES,
    COUNTERS
} counter;

/* The large allocations that were made by one chain of calls. */
typedef struct {
    tally_key key;
    uint32_t depth;
    frame frames[MOST_FRAMES]; /* From the innermost on. */
    _Atomic uint64_t counts[COUNTERS];
} stack_tally;

/* Indexed by the process's id, modulo their number. Two that collide hide each other's bytes. */
typedef struct {
    atomic_int id;
    _Atomic uint64_t live_bytes;
    _Atomic uint64_t peak_bytes; /* Since the command last looked. */
} process_tally;

typedef struct {
    uint64_t threshold;
    atomic_uint processes_seen; /* That could be profiled. Forks are not counted. */
    process_tally processes[MOST_PROCESSES];
    stack_tally stacks[MOST_STACKS];
    module_tally modules[MOST_MODULES];
} tallies;

#endif
