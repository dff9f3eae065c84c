#include "allocator/core.h"

#include "base/error.h"
#include "os/pages.h"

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

static void add_resident(char *start, size_t size, void *total) {
    *(size_t *)total += ebb_pages_measure_resident(start, size);
}

size_t ebb_core_resident_bytes(ebb_core *core) {
    size_t total = 0;
    core->kind->visit_pages(core, add_resident, &total);
    return total;
}

ebb_summary ebb_core_measure(ebb_core *core, ebb_summary summary) {
    summary.knows_resident_bytes = ebb_core_has_arrays_in_pages(core);
    if (summary.knows_resident_bytes)
        summary.resident_bytes = ebb_core_resident_bytes(core);
    return summary;
}

ebb_status ebb_core_report(ebb_core *core, ebb_summary summary, ebb_format format, FILE *file) {
    summary = ebb_core_measure(core, summary);
    return ebb_print_summary(&summary, format, file);
}
