#include "allocator/record.h"

#include "array/fill.h"

ebb_status ebb_record_draft(ebb_record *record, ebb_core *core, ebb_mode mode, ebb_dtype dtype,
                            const char *site) {
    record->bytes = 0;
    record->mode = mode;
    record->is_committed = false;
    record->stand_in = (ebb_stand_in){0};
    record->tracked.type = NULL;
    return mode == EBB_MODE_FAST ? EBB_OK
                                 : ebb_tracker_find(&core->tracker, dtype, site, &record->tracked);
}

/* Mode off needs no stand-in, as each array has a block of its own. A frozen pool may obtain no
 * memory from the device, so it gets no guarded arrays. */
void ebb_record_attach(ebb_record *record, const ebb_core *core, ebb_per_stream *on,
                       ebb_array *array, size_t bytes, const char *site) {
    if (bytes > 0 && record->mode != EBB_MODE_OFF && core->policy.is_sanitized)
        ebb_stand_in_from_malloc(&record->stand_in, array, bytes);
    else if (bytes > 0 && record->mode == EBB_MODE_CHECK && !core->is_frozen)
        ebb_stand_in_guard(&record->stand_in, &on->quarantine, array, bytes, site);
    record->array = *array;
    record->bytes = bytes;
    record->tracked.elements = (uint64_t)ebb_array_length(array);
    record->tracked.bytes = bytes;
}

void ebb_record_commit(ebb_record *record, const ebb_core *core) {
    record->is_committed = true;
    if (record->tracked.type)
        ebb_tracker_add(core->tracker, &record->tracked);
}

void ebb_record_resize(ebb_record *record, const ebb_core *core, int64_t first_dim, size_t bytes) {
    record->array.dims[0] = first_dim;
    record->bytes = bytes;
    if (!record->tracked.type)
        return;
    ebb_tracker_remove(core->tracker, &record->tracked);
    record->tracked.elements = (uint64_t)ebb_array_length(&record->array);
    record->tracked.bytes = bytes;
    ebb_tracker_add(core->tracker, &record->tracked);
}

void ebb_record_release(ebb_record *record, const ebb_core *core, const ebb_per_stream *on,
                        const ebb_ending *ending) {
    if (record->is_committed && record->tracked.type)
        ebb_tracker_remove(core->tracker, &record->tracked);
    if (ebb_has_stand_in(&record->stand_in))
        ebb_stand_in_release(&record->stand_in, on->quarantine, ending);
    else if (record->is_committed && record->mode == EBB_MODE_CHECK && record->bytes > 0)
        ebb_array_poison(&record->array); /* The array is dead, so a failure harms no result. */
}
