/* Each thread's latest failure. The code that meets an obstacle describes it, and its callers put
 * what they were doing in front. */
#ifndef EBB_BASE_ERROR_H
#define EBB_BASE_ERROR_H

#include "os/attributes.h"

#include <ebbpool/base.h>

#include <stdio.h>

#define EBB_MESSAGE_SIZE 1024
#define EBB_PRINTF(format_index) \
    __attribute__((cold, format(EBB_PRINTF_KIND, format_index, (format_index) + 1)))

/* The arguments may include ebb_last_error(). */
EBB_PRINTF(2) void ebb_set_error(ebb_status status, const char *format, ...);

/* Says which mistake the latest failure was. ebb_set_error forgets that, and a prefix keeps it. */
void ebb_classify_error(ebb_mistake mistake);

/* Puts "site: text: " before the message. The site may be NULL. */
EBB_PRINTF(2) void ebb_prefix_error(const char *site, const char *format, ...);

/* For a NULL that an earlier call returned: "<what> is NULL", and that call's failure again. */
void ebb_set_null_error(const char *what);

/* For a failure that must outlast calls which may meet failures of their own. */
typedef struct {
    ebb_status status;
    char message[EBB_MESSAGE_SIZE];
} ebb_saved_error;

ebb_saved_error ebb_save_error(void);

/* Forgets any failure since the error was saved. */
void ebb_restore_error(const ebb_saved_error *saved);

/* Makes a saved failure the latest one again, unless its status is EBB_OK. Gives that status, and
 * sets the saved status to EBB_OK. */
ebb_status ebb_pass_on_error(ebb_saved_error *saved);

/* Passes the latest failure to the error handler, which may not return: hold no lock. */
__attribute__((cold)) void ebb_raise(void);

/* Flushes a file that was printed to, and fails if anything was lost. */
ebb_status ebb_check_written(FILE *file);

/* Fails with a compiler's log, from the line of its first error on. */
ebb_status ebb_fail_compile(const char *log);

/* Macros, so that analysers see which status comes back. */
#define ebb_fail(status, ...) (ebb_set_error(status, __VA_ARGS__), (ebb_status)(status))
#define ebb_explain(status, ...) (ebb_prefix_error(NULL, __VA_ARGS__), (status))
#define ebb_classify(mistake, failure) \
    ((void)(failure), ebb_classify_error(mistake), (ebb_status)EBB_ERROR_ARGUMENT)
#define ebb_fail_null(what) (ebb_set_null_error(what), (ebb_status)EBB_ERROR_ARGUMENT)
#define ebb_fail_host_memory() ebb_fail(EBB_ERROR_MEMORY, "the host is out of memory")

/* Returns from the calling function if the call fails. */
#define EBB_TRY(call)              \
    do {                           \
        ebb_status tried = (call); \
        if (tried != EBB_OK)       \
            return tried;          \
    } while (0)

#endif
