/* Owned arrays, and the hook by which a layer above gives them their memory. */
#ifndef EBB_ARRAY_OWNED_H
#define EBB_ARRAY_OWNED_H

#include "array/array.h"

/* Never freed, since dead arrays still point at it. */
typedef struct ebb_owner {
    ebb_internal_lifetime lifetime;
    ebb_block block;
    struct ebb_supplier *supplier; /* NULL if the block is the array's own. */

    /* For the supplier to use. */
    void *loan;
    struct ebb_owner *next;
    struct ebb_owner **link;
} ebb_owner;

typedef struct ebb_supplier {
    struct ebb_supplier *outer;
    ebb_place place; /* Of the arrays that it serves. With no device, it hides the outer ones. */

    /* Given an empty block on the array's stream, fills that in, and places the array in it. */
    ebb_status (*supply)(struct ebb_supplier *supplier, ebb_owner *owner, ebb_array *array,
                         size_t bytes, const char *site);
    /* Takes the memory back even if it fails. */
    ebb_status (*take_back)(ebb_owner *owner);
} ebb_supplier;

/* This thread's, innermost first. */
extern EBB_THREAD_LOCAL ebb_supplier *ebb_suppliers;

/* Ends the array, whose memory has been given back. */
void ebb_owner_retire(ebb_owner *owner);

#endif
