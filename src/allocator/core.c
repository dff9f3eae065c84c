#include "allocator/core.h"

#include "base/error.h"

ebb_status ebb_core_start(ebb_core *core, const ebb_core_kind *kind, const ebb_stream *stream,
                          ebb_memory memory, ebb_report_source *report_all) {
    *core = (ebb_core){.kind = kind, .budget.limit = EBB_NO_LIMIT};
    EBB_TRY(ebb_policy_start(&core->policy, stream, memory));
    return ebb_report_arrange(report_all);
}

ebb_summary ebb_core_summary(ebb_core *core, size_t peak) {
    return (ebb_summary){
        .kind = core->kind->name,
        .place = ebb_block_place(&core->home->empty_block),
        .mode = core->policy.mode,
        .stats = {[EBB_STAT_USED] = ebb_core_used_bytes(core),
                  [EBB_STAT_PEAK] = peak,
                  [EBB_STAT_HELD] = core->budget.held_bytes,
                  [EBB_STAT_ALLOCATIONS] = core->budget.allocations,
                  [EBB_STAT_WAITS] = ebb_core_stream(core)->waits},
        .tracker = core->tracker,
    };
}
