#include "allocator/report.h"

#include "array/dtype.h"
#include "base/error.h"
#include "base/json.h"
#include "os/pages.h"
#include "os/sizes.h"

#include <inttypes.h>

typedef struct {
    const ebb_summary *summary;
    uint64_t page_faults;
    const ebb_tally *types;
    const ebb_tally *sites;
} report;

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

static void write_text(ebb_writer *writer, const void *subject) {
    const report *of = subject;
    const ebb_summary *summary = of->summary;
    const ebb_tally *type = of->types;
    const ebb_tally *site = of->sites;
    const uint64_t *stats = summary->stats;
    ebb_write(writer, "ebbpool: %s on %s, mode %s", summary->kind, ebb_place_name(summary->place),
              ebb_mode_names[summary->mode]);
    if (summary->ended > 0)
        ebb_write(writer, ", %" PRIu64 " ended", summary->ended);
    ebb_write(
        writer, "\n  %s used, %s peak, %s held, %" PRIu64 " allocation%s, %" PRIu64 " wait%s\n",
        ebb_bytes_text(stats[EBB_STAT_USED]).chars, ebb_bytes_text(stats[EBB_STAT_PEAK]).chars,
        ebb_bytes_text(stats[EBB_STAT_HELD]).chars, stats[EBB_STAT_ALLOCATIONS],
        plural(stats[EBB_STAT_ALLOCATIONS]), stats[EBB_STAT_WAITS], plural(stats[EBB_STAT_WAITS]));
    ebb_write(writer, "  ");
    if (summary->knows_resident_bytes)
        ebb_write(writer, "%s resident, ", ebb_bytes_text(summary->resident_bytes).chars);
    const uint64_t faults = of->page_faults;
    ebb_write(writer, "%" PRIu64 " page fault%s in the process\n", faults, plural(faults));
    for (; type; type = type->next)
        if (type->peak.arrays > 0)
            ebb_write(writer,
                      "  %s: %" PRIu64 " array%s, %" PRIu64 " active, %" PRIu64 " element%s, %s\n",
                      ebb_dtype_text(type->dtype).chars, type->peak.arrays,
                      plural(type->peak.arrays), type->live.arrays, type->peak.elements,
                      plural(type->peak.elements), ebb_bytes_text(type->peak.bytes).chars);
    if (site && site->peak.bytes > 0)
        ebb_write(writer, "  at the peak:\n");
    for (; site && site->peak.bytes > 0; site = site->next)
        ebb_write(writer, "    %s: %" PRIu64 " array%s, %s\n", site->site, site->peak.arrays,
                  plural(site->peak.arrays), ebb_bytes_text(site->peak.bytes).chars);
}

static void write_json(ebb_writer *writer, const void *subject) {
    const report *of = subject;
    const ebb_summary *summary = of->summary;
    const ebb_tally *type = of->types;
    const ebb_tally *site = of->sites;
    static const char *const keys[] = {"used_bytes", "peak_bytes", "held_bytes", "allocations",
                                       "waits"};
    ebb_write(writer,
              "{\"kind\": \"%s\", \"device\": \"%s\", \"mode\": \"%s\", \"ended\": %" PRIu64,
              summary->kind, ebb_place_name(summary->place), ebb_mode_names[summary->mode],
              summary->ended);
    for (size_t stat = 0; stat < EBB_COUNT_OF(keys); stat++)
        ebb_write(writer, ", \"%s\": %" PRIu64, keys[stat], summary->stats[stat]);
    if (summary->knows_resident_bytes)
        ebb_write(writer, ", \"resident_bytes\": %" PRIu64, summary->resident_bytes);
    else
        ebb_write(writer, ", \"resident_bytes\": null");
    ebb_write(writer, ", \"process_page_faults\": %" PRIu64 ", \"types\": [", of->page_faults);
    for (const char *comma = ""; type; type = type->next) {
        if (type->peak.arrays == 0)
            continue;
        ebb_write(writer,
                  "%s{\"type\": \"%s\", \"arrays\": %" PRIu64 ", \"active\": %" PRIu64
                  ", \"elements\": %" PRIu64 ", \"bytes\": %" PRIu64 "}",
                  comma, ebb_dtype_text(type->dtype).chars, type->peak.arrays, type->live.arrays,
                  type->peak.elements, type->peak.bytes);
        comma = ", ";
    }
    ebb_write(writer, "], \"peak_sites\": [");
    for (const char *comma = ""; site && site->peak.bytes > 0; site = site->next, comma = ", ") {
        ebb_write(writer, "%s{\"site\": ", comma);
        ebb_write_json_string(writer, site->site);
        ebb_write(writer, ", \"arrays\": %" PRIu64 ", \"bytes\": %" PRIu64 "}", site->peak.arrays,
                  site->peak.bytes);
    }
    ebb_write(writer, "]}\n");
}

static void write_draft(ebb_draft *draft, void (*write)(ebb_writer *writer, const void *subject),
                        const report *subject) {
    ebb_writer measure = {0};
    write(&measure, subject);
    const size_t size = measure.length + 1;
    draft->mapped_size = size <= sizeof draft->room ? 0 : ebb_round_up(size, ebb_os_page_size());
    draft->text = draft->mapped_size > 0 ? ebb_pages_map(draft->mapped_size) : draft->room;
    if (draft->text)
        write(&(ebb_writer){.text = draft->text, .size = size}, subject);
}

ebb_status ebb_draft_report(const ebb_summary *summary, ebb_format format, ebb_draft *draft) {
    if (format != EBB_FORMAT_TEXT && format != EBB_FORMAT_JSON)
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "%d is not a format. Pass EBB_FORMAT_TEXT or EBB_FORMAT_JSON", (int)format);
    report subject = {summary, ebb_os_page_faults(), NULL, NULL};
    ebb_tracker *tracker = summary->tracker;
    if (tracker) {
        ebb_mutex_lock(&tracker->lock);
        ebb_tracker_rank_sites(tracker);
        subject.types = tracker->types;
        subject.sites = tracker->sites;
    }
    write_draft(draft, format == EBB_FORMAT_JSON ? write_json : write_text, &subject);
    if (tracker)
        ebb_mutex_unlock(&tracker->lock);
    return draft->text ? EBB_OK : ebb_fail_host_memory();
}

ebb_status ebb_print_draft(ebb_draft *draft, FILE *file) {
    fputs(draft->text, file);
    if (draft->mapped_size > 0 && ebb_pages_unmap(draft->text, draft->mapped_size))
        ebb_pages_end_span(draft->text);
    return ebb_check_written(file);
}

ebb_status ebb_print_summary(const ebb_summary *summary, ebb_format format, FILE *file) {
    if (!file)
        return ebb_fail(EBB_ERROR_ARGUMENT, "the file is NULL");
    ebb_draft draft;
    EBB_TRY(ebb_draft_report(summary, format, &draft));
    return ebb_print_draft(&draft, file);
}
