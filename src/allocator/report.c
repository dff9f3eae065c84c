#include "allocator/report.h"

#include "array/dtype.h"
#include "base/error.h"
#include "base/os.h"

#include <inttypes.h>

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

/* The length of the UTF-8 character that the text starts with, or 0 if it starts with none. */
static size_t utf8_length(const unsigned char *text) {
    static const uint32_t least_code[] = {0, 0, 0x80, 0x800, 0x10000}; /* By length. */
    if (text[0] < 0x80)
        return 1;
    if (text[0] < 0xc0 || text[0] >= 0xf8)
        return 0;
    size_t length = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;
    uint32_t code = text[0] & 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    bool is_surrogate = code >= 0xd800 && code < 0xe000;
    return code >= least_code[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

/* JSON must be UTF-8, and a file's name need not be. Any other byte is taken for Latin-1. */
static void print_json_string(const char *text, FILE *file) {
    fputc('"', file);
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        size_t length = utf8_length(at);
        if (length == 0 || *at == '"' || *at == '\\' || *at < ' ')
            fprintf(file, "\\u%04x", *at);
        else
            fwrite(at, 1, length, file);
        at += ebb_larger(length, 1);
    }
    fputc('"', file);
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
        print_json_string(site->site, file);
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
    pthread_mutex_lock(&tracker->lock);
    ebb_tracker_rank_sites(tracker);
    print(summary, tracker->types, tracker->sites, file);
    pthread_mutex_unlock(&tracker->lock);
}

ebb_status ebb_print_summary(const ebb_summary *summary, ebb_format format, FILE *file) {
    if (!file)
        return ebb_fail(EBB_ERROR_ARGUMENT, "the file is NULL");
    if (format != EBB_FORMAT_TEXT && format != EBB_FORMAT_JSON)
        return ebb_fail(EBB_ERROR_ARGUMENT,
                        "%d is not a format. Pass EBB_FORMAT_TEXT or EBB_FORMAT_JSON", (int)format);
    print_in(summary, format, file);
    return ebb_check_written(file);
}
