/* When an allocator in mode check inspects its quarantines. *Damage* is a changed guard, or changed
 * poison in a released array. Outside mode check there is no quarantine, and these do nothing. */
#ifndef EBB_ALLOCATOR_DAMAGE_H
#define EBB_ALLOCATOR_DAMAGE_H

#include "allocator/core.h"

/* Inspecting waits for the device, and may free arrays. A graph capture cannot wait, and a graph
 * may still use the arrays in a frozen pool's quarantine. */
static inline bool ebb_may_inspect(const ebb_core *core, const ebb_per_stream *on) {
    return on->quarantine && !core->is_frozen &&
           ebb_stream_check_live(on->empty_block.stream) == EBB_OK;
}

/* Call before a rewind or a free releases records. Inspects the arrays of the previous release. */
static inline void ebb_before_release(const ebb_core *core, const ebb_per_stream *on) {
    if (ebb_may_inspect(core, on))
        ebb_quarantine_inspect_recent(on->quarantine);
}

/* Call after records were released. Brings the quarantine back within its bound. */
static inline void ebb_after_release(const ebb_core *core, const ebb_per_stream *on) {
    if (ebb_may_inspect(core, on))
        ebb_quarantine_bound(on->quarantine);
}

/* Inspects and frees the arrays in the quarantine of one stream, or of all. */
static inline void ebb_flush_quarantine(const ebb_core *core, const ebb_per_stream *on) {
    if (ebb_may_inspect(core, on))
        ebb_quarantine_flush(on->quarantine);
}

static inline void ebb_core_flush_quarantines(const ebb_core *core) {
    for (const ebb_per_stream *each = core->home; each; each = each->next)
        ebb_flush_quarantine(core, each);
}

/* Fails with the first damage, on any stream, that has not been reported yet. */
static inline ebb_status ebb_core_report_damage(const ebb_core *core) {
    ebb_status damage = EBB_OK;
    for (const ebb_per_stream *each = core->home; each && damage == EBB_OK; each = each->next)
        damage = each->quarantine ? ebb_quarantine_report(each->quarantine) : EBB_OK;
    return damage;
}

#endif
