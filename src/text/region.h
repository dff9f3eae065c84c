/* The memory of one reading of a kernel's files. All of it is freed together.
 *
 * Taking memory never returns a failure. It ends the whole work instead, which is safe because the
 * work holds nothing but the region. */
#ifndef EBB_TEXT_REGION_H
#define EBB_TEXT_REGION_H

#include "base/text.h"

typedef struct ebb_region ebb_region;

/* Gives the work's status, or the one that ended it. */
ebb_status ebb_work_in_region(ebb_status (*work)(ebb_region *region, void *context), void *context);

_Noreturn void ebb_region_give_up(ebb_region *region, ebb_status status);

/* Zeroed. */
__attribute__((returns_nonnull)) void *ebb_region_take(ebb_region *region, size_t size);
#define EBB_REGION_NEW(region, type) ((type *)ebb_region_take(region, sizeof(type)))

__attribute__((format(EBB_PRINTF_KIND, 2, 3))) char *ebb_region_format(ebb_region *region,
                                                                       const char *format, ...);

/* As ebb_write_text. */
char *ebb_region_write(ebb_region *region, void (*write)(ebb_writer *writer, const void *subject),
                       const void *subject);

/* A map from names to values of one type. It starts zeroed. */
typedef struct {
    struct ebb_name_entry *root;
} ebb_name_table;

/* NULL if the name has no value. */
void *ebb_names_find(const ebb_name_table *table, ebb_word name);

/* Gives the name a zeroed value of that size, if it has none. */
__attribute__((returns_nonnull)) void *ebb_names_add(ebb_region *region, ebb_name_table *table,
                                                     ebb_word name, size_t size);

#endif
