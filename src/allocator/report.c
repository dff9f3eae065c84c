#include "allocator/report.h"

#include "array/dtype.h"
#include "base/error.h"
#include "base/json.h"
#include "os/system.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

static void print_text(const ebb_summary *summary, const ebb_tally *type, const ebb_tally *site,
                       FILE *file) {
    const uint64_t *stats = summary->stats;
    fprintf(file, "ebbpool: %s on %s, mode %s", summary->kind, ebb_place_name(summary->place),
            ebb_mode_names[summary->mode]);
    if (summary->ended > 0)
        fprintf(file, ", %" PRIu64 " ended", summary->ended);
    fprintf(file, "\n  %s used, %s peak, %s held, %" PRIu64 " allocation%s, %" PRIu64 " wait%s\n",
            ebb_bytes_text(stats[EBB_STAT_USED]).chars, ebb_bytes_text(stats[EBB_STAT_PEAK]).chars,
            ebb_bytes_text(stats[EBB_STAT_HELD]).chars, stats[EBB_STAT_ALLOCATIONS],
            plural(stats[EBB_STAT_ALLOCATIONS]), stats[EBB_STAT_WAITS],
            plural(stats[EBB_STAT_WAITS]));
    fputs("  ", file);
    if (summary->knows_resident_bytes)
        fprintf(file, "%s resident, ", ebb_bytes_text(summary->resident_bytes).chars);
    uint64_t faults = ebb_os_page_faults();
    fprintf(file, "%" PRIu64 " page fault%s in the process\n", faults, plural(faults));
    for (; type; type = type->next)
        if (type->peak.arrays > 0)
            fprintf(file,
                    "  %s: %" PRIu64 " array%s, %" PRIu64 " active, %" PRIu64 " element%s, %s\n",
                    ebb_dtype_text(type->dtype).chars, type->peak.arrays, plural(type->peak.arrays),
                    type->live.arrays, type->peak.elements, plural(type->peak.elements),
                    ebb_bytes_text(type->peak.bytes).chars);
    if (site && site->peak.bytes > 0)
        fputs("  at the peak:\n", file);
    for (; site && site->peak.bytes > 0; site = site->next)
        fprintf(file, "    %s: %" PRIu64 " array%s, %s\n", site->site, site->peak.arrays,
                plural(site->peak.arrays), ebb_bytes_text(site->peak.bytes).chars);
}

static void print_json(const ebb_summary *summary, const ebb_tally *type, const ebb_tally *site,
                       FILE *file) {
    static const char *const keys[] = {"used_bytes", "peak_bytes", "held_bytes", "allocations",
                                       "waits"};
    fprintf(file, "{\"kind\": \"%s\", \"device\": \"%s\", \"mode\": \"%s\", \"ended\": %" PRIu64,
            summary->kind, ebb_place_name(summary->place), ebb_mode_names[summary->mode],
            summary->ended);
    for (size_t stat = 0; stat < EBB_COUNT_OF(keys); stat++)
        fprintf(file, ", \"%s\": %" PRIu64, keys[stat], summary->stats[stat]);
    if (summary->knows_resident_bytes)
        fprintf(file, ", \"resident_bytes\": %" PRIu64, summary->resident_bytes);
    else
        fputs(", \"resident_bytes\": null", file);
    fprintf(file, ", \"process_page_faults\": %" PRIu64 ", \"types\": [", ebb_os_page_faults());
    for (const char *comma = ""; type; type = type->next) {
        if (type->peak.arrays == 0)
            continue;
        fprintf(file,
                "%s{\"type\": \"%s\", \"arrays\": %" PRIu64 ", \"active\": %" PRIu64
                ", \"elements\": %" PRIu64 ", \"bytes\": %" PRIu64 "}",
                comma, ebb_dtype_text(type->dtype).chars, type->peak.arrays, type->live.arrays,
                type->peak.elements, type->peak.bytes);
        comma = ", ";
    }
    fputs("], \"peak_sites\": [", file);
    for (const char *comma = ""; site && site->peak.bytes > 0; site = site->next, comma = ", ") {
        fprintf(file, "%s{\"site\": ", comma);
        ebb_print_json_string(site->site, file);
        fprintf(file, ", \"arrays\": %" PRIu64 ", \"bytes\": %" PRIu64 "}", site->peak.arrays,
                site->peak.bytes);
    }
    fputs("]}\n", file);
}

static void print_in(const ebb_summary *summary, ebb_format format, FILE *file) {
    void (*print)(const ebb_summary *, const ebb_tally *, const ebb_tally *, FILE *) =
        format == EBB_FORMAT_JSON ? print_json : print_text;
    ebb_tracker *tracker = summary->tracker;
    if (!tracker) {
        print(summary, NULL, NULL, file);
        return;
    }
    ebb_mutex_lock(&tracker->lock);
    ebb_tracker_rank_sites(tracker);
    print(summary, tracker->types, tracker->sites, file);
    ebb_mutex_unlock(&tracker->lock);
}

ebb_status ebb_print_summary(const ebb_summary *summary, ebb_format format, FILE *file) {
    if (!file)
        return ebb_fail(EBB_ERROR_ARGUMENT, "the file is NULL");
    if (format != EBB_FORMAT_TEXT && format != EBB_FORMAT_JSON)
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "%d is not a format. Pass EBB_FORMAT_TEXT or EBB_FORMAT_JSON", (int)format);
    /* In one write, so that the reports of processes that share stderr do not mix. */
    char *text = NULL;
    size_t length;
    FILE *buffer = open_memstream(&text, &length);
    print_in(summary, format, buffer ? buffer : file);
    if (buffer && fclose(buffer) == 0 && text)
        fputs(text, file);
    free(text);
    return ebb_check_written(file);
}
