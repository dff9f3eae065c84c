/* A guarded array has a block of its own, with guard bytes before and after it. Its elements hold
 * poison until the program writes them, and again from its release on. So a changed guard shows an
 * overrun, and changed poison a write after the release. Inspecting one on a device waits. */
#ifndef EBB_CHECK_GUARDED_H
#define EBB_CHECK_GUARDED_H

#include "array/array.h"

/* What released an array, for messages of the form
 * "byte 24 was written after <what><site> had released it. <advice>". */
typedef struct {
    const char *what;   /* A string constant. */
    ebb_site site;      /* May be empty. */
    const char *advice; /* A string constant. */
} ebb_ending;

typedef struct ebb_guarded {
    struct ebb_guarded *next; /* In the quarantine's queue. */
    ebb_block block;
    ebb_array array;
    size_t bytes; /* Of the array, without the guards. */
    ebb_site acquired_at;
    ebb_ending ending;
    /* False once damage was reported, or the block could not be read or poisoned, as during a graph
     * capture. The array is then neither inspected again nor reused. */
    bool is_intact;
} ebb_guarded;

/* Makes a guarded array with the type and dims of `array`, on the stream and in the kind of memory
 * of `empty_block`. */
ebb_status ebb_guarded_create(const ebb_block *empty_block, const ebb_array *array, size_t bytes,
                              ebb_guarded **made);

/* Fails, and frees nothing, if the driver will not take the block back. */
ebb_status ebb_guarded_destroy(ebb_guarded *guarded);

/* Checks the guards, and poisons the array. Fails only for damage, which the message describes. */
ebb_status ebb_guarded_release(ebb_guarded *guarded, const ebb_ending *ending);

/* Checks the guards and the poison of a released array. Fails only for damage. */
ebb_status ebb_guarded_inspect(ebb_guarded *guarded);

#endif
