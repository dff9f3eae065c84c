#include "text/files.h"

#include "os/loader.h"
#include "text/paths.h"
#include "text/scan.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ebb_source_file *ebb_file_at(const ebb_file_set *set, const char *path) {
    return ebb_names_find(&set->by_path, ebb_word_of(ebb_tidy_path(set->region, path)));
}

static void add_pass(ebb_file_set *set, ebb_record *record) {
    const ebb_internal_record *host = record->host;
    const char *path = ebb_tidy_path(set->region, host->origin.path);
    ebb_source_file *file =
        ebb_names_add(set->region, &set->by_path, ebb_word_of(path), sizeof *file);
    if (!file->record) {
        *file = (ebb_source_file){set->files, host, path,
                                  .embedded_name = ebb_tidy_path(set->region, host->name)};
        set->files = file;
    }
    record->file = file;
    record->pass = file->host_passes++;
    for (const ebb_record *earlier = record; earlier > set->records && !record->includer;)
        if ((--earlier)->host->name &&
            earlier->host->origin.include_level == host->origin.include_level - 1)
            record->includer = earlier->file;
}

static int compare_orders(const void *a, const void *b) {
    return ((const ebb_record *)a)->host->origin.order -
           ((const ebb_record *)b)->host->origin.order;
}

/* The list is in the order in which constructors ran, which need not be that of the source. */
ebb_file_set ebb_gather_files(ebb_region *region, const ebb_internal_record *records) {
    size_t count = 0;
    for (const ebb_internal_record *host = records; host; host = host->next)
        count++;
    ebb_file_set set = {region, .records = ebb_region_take(region, count * sizeof *set.records)};
    set.end = set.records;
    for (const ebb_internal_record *host = records; host; host = host->next)
        set.end++->host = host;
    qsort(set.records, count, sizeof *set.records, compare_orders);
    for (ebb_record *record = set.records; record < set.end; record++)
        if (record->host->name)
            add_pass(&set, record);
    for (ebb_record *record = set.records; record < set.end; record++)
        if (!record->host->name)
            record->file = ebb_file_at(&set, record->host->origin.path);
    return set;
}

ebb_span ebb_tokens_of(const ebb_file_set *set, ebb_source_file *file) {
    if (!file->tokens.first)
        file->tokens = ebb_scan_text(set->region, file->record->text);
    return file->tokens;
}

/* Compilers differ in which line of a macro's call they give as its line. */
static bool is_marked_on_recorded_line(const ebb_source_file *file) {
    EBB_EACH_TOKEN (token, file->tokens)
        if (ebb_starts_directive(token, "line") ||
            (ebb_token_is(token, "EBB_KERNEL_FILE") &&
             abs(token->line - file->record->origin.line) <= 1))
            return true;
    return false;
}

bool ebb_file_has_text(const char *path, const char *text) {
    FILE *on_disk = ebb_path_open_to_read(path);
    if (!on_disk)
        return true;
    while (*text && fgetc(on_disk) == (unsigned char)*text)
        text++;
    const bool is_same = !*text && fgetc(on_disk) <= 0;
    fclose(on_disk);
    return is_same;
}

/* The assembler has only the name to go by, since -ffile-prefix-map can make __FILE__ lead nowhere.
 * Nothing in the program tells the file that it found from a near copy. So the file is compared
 * with its source, if that is still there and has not changed since the build. */
static bool differs_from_source(const ebb_source_file *file) {
    const ebb_internal_record *record = file->record;
    return strcmp(file->path, file->embedded_name) != 0 &&
           ebb_file_predates_code(record->origin.path, record) &&
           !ebb_file_has_text(record->origin.path, record->text);
}

const char *ebb_doubt_embedding(const ebb_file_set *set, const ebb_source_file *file) {
    if (strcmp(ebb_last_part_of_path(file->embedded_name), ebb_last_part_of_path(file->path)) != 0)
        return "but it must name the file that it is in";
    bool is_doubtful = !is_marked_on_recorded_line(file) || differs_from_source(file);
    EBB_EACH_FILE (other, set)
        is_doubtful |= strcmp(other->embedded_name, file->embedded_name) == 0 &&
                       !ebb_may_be_one_path(other->path, file->path);
    return is_doubtful ? "which is also another file's name. Put the file's folder before it, and "
                         "build again"
                       : NULL;
}
