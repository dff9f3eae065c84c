/* The macros that the host's compiler recorded: EBB_KERNEL_SETTING, and those that every kernel
 * file has. */
#ifndef EBB_TEXT_SETTINGS_H
#define EBB_TEXT_SETTINGS_H

#include "text/files.h"
#include "text/macros.h"

/* An EBB_KERNEL_SETTING in a file's text. */
typedef struct ebb_declared_setting {
    struct ebb_declared_setting *next;
    ebb_token *call;
    /* The line from which it counts. That is the one after the last that could change the macro, so
     * a setting also serves the code just above it. */
    const ebb_token *start;
} ebb_declared_setting;

ebb_declared_setting *ebb_find_settings(ebb_region *region, ebb_span file);

/* Takes on the macros that a record holds. */
void ebb_adopt_macros(ebb_macros *macros, const ebb_internal_record *record);

/* The records that were made inside one outermost file. */
typedef struct {
    const ebb_file_set *set;
    ebb_record *first;
    ebb_record *end;
} ebb_record_range;

/* Gives the macro the value that the host had at this pass, or else makes it doubtful. `at` is the
 * call's place, with any #line applied. */
void ebb_apply_setting(ebb_macros *macros, ebb_record_range root, const ebb_source_file *file,
                       const ebb_token *call, const ebb_token *at);

/* For a setting that counts from an earlier line: notes that the host recorded it only here. */
void ebb_date_setting(ebb_macros *macros, const ebb_token *call);

/* For a macro that is about to change. A setting was recorded with its macros expanded, so one that
 * may hold the old value becomes doubtful. */
void ebb_doubt_settings_made_with(ebb_macros *macros, const ebb_token *name);

/* A setting's passes are matched with its records in order. That is wrong if the host made a pass
 * which a device does not, as under #if EBB_HAS_F64. Gives the record of such a pass, or NULL. */
const ebb_record *ebb_find_unmatched_setting(ebb_record_range root);

#endif
