/* An array in a block of its own, between guards. It is poisoned while it is not in use. Looking at
 * one on a device waits. */
#ifndef EBB_ARRAY_GUARDED_H
#define EBB_ARRAY_GUARDED_H

#include "array/array.h"

/* What released an array, for messages. The two texts are the library's own constants. */
typedef struct {
    const char *what; /* Stands before the site, which may be empty. */
    ebb_site site;
    const char *advice; /* For a program that used the array later. */
} ebb_ending;

typedef struct ebb_guarded {
    struct ebb_guarded *next;
    ebb_block block;
    ebb_array array;
    size_t bytes;
    ebb_site acquired_at;
    ebb_ending ending;
    bool is_sound; /* Its guards, and once it is released its poison, are known to be whole. */
} ebb_guarded;

/* Gives an array that has been laid out poisoned memory, of the kind of an empty block. */
ebb_status ebb_guarded_create(const ebb_block *kind, const ebb_array *array, size_t bytes,
                              ebb_guarded **made);

/* Fails, and frees nothing, if the driver will not take the block back. */
ebb_status ebb_guarded_destroy(ebb_guarded *guarded);

/* These fail only for damage, which they describe. Whatever cannot be read or written, as during a
 * graph capture, is no longer sound, and is not looked at again. */

/* Looks at the guards, and poisons the array. */
ebb_status ebb_guarded_release(ebb_guarded *guarded, const ebb_ending *ending);

/* Looks at all of one that was released. */
ebb_status ebb_guarded_inspect(ebb_guarded *guarded);

#endif
