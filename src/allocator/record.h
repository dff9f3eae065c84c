/* A *record* remembers a live array whose release needs work: taking it out of the tracker,
 * poisoning it, or releasing its stand-in. In mode fast without a sanitizer, arrays have none.
 *
 * The calls come in this order: draft, attach, commit, release. Only the draft can fail, so it
 * comes before the allocator changes anything. A record may be released at any later step. */
#ifndef EBB_ALLOCATOR_RECORD_H
#define EBB_ALLOCATOR_RECORD_H

#include "allocator/core.h"
#include "check/stand_in.h"

typedef struct ebb_record {
    ebb_array array; /* In its stand-in, if it has one. */
    size_t bytes;
    ebb_mode mode;
    bool is_committed;
    ebb_stand_in stand_in;
    ebb_tracked tracked; /* Its `type` is NULL if the array is not tracked. */
} ebb_record;

/* Starts a record for an array in that mode. The tracker will count the array under `dtype`. */
ebb_status ebb_record_draft(ebb_record *record, ebb_core *core, ebb_mode mode, ebb_dtype dtype,
                            const char *site);

/* Takes an array that lies in the allocator's memory, and moves it to a stand-in if it should have
 * one and one can be had. The array's block must stay where it is until the release. */
void ebb_record_attach(ebb_record *record, const ebb_core *core, ebb_per_stream *on,
                       ebb_array *array, size_t bytes, const char *site);

/* Whether the caller must poison the attached array, unless it fills the array anyway. */
static inline bool ebb_record_lacks_poison(const ebb_record *record) {
    return record->mode == EBB_MODE_CHECK && !record->stand_in.guarded;
}

/* Counts the array as live. */
void ebb_record_commit(ebb_record *record, const ebb_core *core);

/* For an array whose first dim has changed in place. A stand-in keeps its size. */
void ebb_record_resize(ebb_record *record, const ebb_core *core, int64_t first_dim, size_t bytes);

/* Call between ebb_before_release and ebb_after_release. */
void ebb_record_release(ebb_record *record, const ebb_core *core, const ebb_per_stream *on,
                        const ebb_ending *ending);

#endif
