/* Owned arrays. Each has a block of its own, unless a *supplier* gives it memory. A supplier is how
 * a cached block, which is in a higher layer, serves ebb_array_create. */
#ifndef EBB_ARRAY_OWNED_H
#define EBB_ARRAY_OWNED_H

#include "array/array.h"

/* What an owned array points at. It is reused but never freed, since dead arrays still read it. */
typedef struct ebb_owner {
    ebb_internal_lifetime lifetime;
    ebb_block block;
    struct ebb_supplier *supplier; /* NULL if the block is the array's own. */
    atomic_bool is_moved;          /* To a DLPack tensor, which alone may destroy it. */

    void *supplied;          /* For the supplier, to find the memory again. */
    struct ebb_owner *next;  /* Among the supplier's arrays, or the spare owners. */
    struct ebb_owner **slot; /* The pointer that points at this owner, in the supplier's list. */
} ebb_owner;

static inline void ebb_owner_link(ebb_owner *owner, ebb_owner **list) {
    owner->slot = list;
    owner->next = *list;
    if (owner->next)
        owner->next->slot = &owner->next;
    *list = owner;
}

static inline void ebb_owner_unlink(ebb_owner *owner) {
    *owner->slot = owner->next;
    if (owner->next)
        owner->next->slot = owner->slot;
}

typedef struct ebb_supplier {
    struct ebb_supplier *outer;
    /* Of the arrays that it serves. A supplier with no device serves none, and hides the suppliers
     * outside it. */
    ebb_place place;

    /* owner->block comes empty, on the array's stream. This fills it in, and places the array. */
    ebb_status (*supply)(struct ebb_supplier *supplier, ebb_owner *owner, ebb_array *array,
                         size_t bytes, const char *site);
    /* Always takes the memory back. Fails if mode check found damage. */
    ebb_status (*take_back)(ebb_owner *owner);
} ebb_supplier;

/* This thread's suppliers, innermost first. */
extern EBB_THREAD_LOCAL(ebb_supplier *) ebb_suppliers;

/* On this thread's stream. The null array on failure. */
ebb_array ebb_array_create_from(ebb_supplier *supplier, ebb_dtype dtype, int rank,
                                const int64_t *dims);

/* Ends the array, whose memory has been given back. */
void ebb_owner_retire(ebb_owner *owner);

/* Marks a created array as moved. Fails if it is moved already, or belongs to a cached block. */
ebb_status ebb_array_give_away(const ebb_array *array);

/* For a tensor's deleter, which can report nothing. Memory that the driver will not take back is
 * lost. */
void ebb_array_destroy_moved(const ebb_array *array);

#endif
