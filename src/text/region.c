#include "text/region.h"

#include "base/error.h"
#include "os/sizes.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#define CHUNK_BYTES ((size_t)64 << 10)

/* Enough for half a million tokens. Macros that double at each level reach it within a second. */
#define MOST_BYTES ((size_t)256 << 20)

typedef struct chunk {
    struct chunk *older;
    max_align_t bytes[];
} chunk;

struct ebb_region {
    chunk *newest;
    char *next;
    size_t room;
    size_t total;
    ebb_status status;
    jmp_buf escape;
};

/* Apart from the region's own frame, whose variables longjmp may leave stale. */
__attribute__((noinline)) static void run(ebb_region *region,
                                          ebb_status (*work)(ebb_region *, void *), void *context) {
    if (setjmp(region->escape) == 0)
        region->status = work(region, context);
}

ebb_status ebb_work_in_region(ebb_status (*work)(ebb_region *region, void *context),
                              void *context) {
    ebb_region region = {0};
    run(&region, work, context);
    while (region.newest) {
        chunk *older = region.newest->older;
        free(region.newest);
        region.newest = older;
    }
    return region.status;
}

void ebb_region_give_up(ebb_region *region, ebb_status status) {
    region->status = status;
    longjmp(region->escape, 1);
}

static void add_chunk(ebb_region *region, size_t size) {
    region->total += size;
    if (region->total > MOST_BYTES)
        ebb_region_give_up(region, ebb_fail(EBB_ERROR_UNSUPPORTED,
                                            "reading its files and expanding their macros takes "
                                            "over %s. Pass large tables as arrays",
                                            ebb_bytes_text(MOST_BYTES).chars));
    chunk *added = calloc(1, sizeof *added + size);
    if (!added)
        ebb_region_give_up(region, ebb_fail_host_memory());
    added->older = region->newest;
    region->newest = added;
    region->next = (char *)added->bytes;
    region->room = size;
}

void *ebb_region_take(ebb_region *region, size_t size) {
    size = ebb_round_up(size, _Alignof(max_align_t));
    if (size >= region->room)
        add_chunk(region, ebb_larger(size, CHUNK_BYTES));
    region->room -= size;
    region->next += size;
    return region->next - size;
}

char *ebb_region_format(ebb_region *region, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = ebb_region_take(region, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

char *ebb_region_write(ebb_region *region, void (*write)(ebb_writer *writer, const void *subject),
                       const void *subject) {
    ebb_writer measure = {0};
    write(&measure, subject);
    ebb_writer writer = {ebb_region_take(region, measure.length + 1), measure.length + 1, 0};
    write(&writer, subject);
    return writer.text;
}

/* A tree in which two more bits of a name's hash choose each branch, so it needs no rebuilding. */
typedef struct ebb_name_entry {
    struct ebb_name_entry *branches[4];
    ebb_word name;
    max_align_t value[];
} entry;

static entry **place_of(entry **place, ebb_word name) {
    uint64_t hash = 0;
    for (int i = 0; i < name.length; i++)
        hash = (hash + (unsigned char)name.start[i]) * UINT64_C(0x9E3779B97F4A7C15);
    for (; *place && !ebb_words_are_equal((*place)->name, name); hash <<= 2)
        place = &(*place)->branches[hash >> 62];
    return place;
}

void *ebb_names_find(const ebb_name_table *table, ebb_word name) {
    entry *root = table->root;
    entry *found = *place_of(&root, name);
    return found ? found->value : NULL;
}

void *ebb_names_add(ebb_region *region, ebb_name_table *table, ebb_word name, size_t size) {
    entry **place = place_of(&table->root, name);
    if (!*place) {
        *place = ebb_region_take(region, sizeof **place + size);
        (*place)->name = name;
    }
    return (*place)->value;
}
