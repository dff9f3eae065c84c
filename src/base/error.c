#include "base/error.h"

#include "os/thread.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* On the heap, because a library with large initial-exec TLS cannot be loaded by dlopen. */
typedef struct {
    ebb_thread_hook hook;
    ebb_mistake mistake;
    char text[EBB_MESSAGE_SIZE];
} message_buffer;

static EBB_THREAD_LOCAL(message_buffer *) message;
static EBB_THREAD_LOCAL(ebb_status) last_status;

static ebb_error_handler *user_handler;
static void *user_context;

static void free_message(ebb_thread_hook *hook) {
    EBB_OWN(message) = NULL;
    EBB_OWN(last_status) = EBB_OK;
    free(hook);
}

static message_buffer *thread_message(void) {
    if (EBB_OWN(message))
        return EBB_OWN(message);
    message_buffer *buffer = malloc(sizeof *buffer);
    if (buffer && ebb_at_thread_exit(&buffer->hook, free_message))
        EBB_OWN(message) = buffer;
    else
        free(buffer);
    return EBB_OWN(message);
}

void ebb_set_error(ebb_status status, const char *format, ...) {
    char text[EBB_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    EBB_OWN(last_status) = status;
    if (thread_message())
        memcpy(EBB_OWN(message)->text, text, strlen(text) + 1);
    ebb_classify_error(EBB_MISTAKE_OTHER);
}

void ebb_classify_error(ebb_mistake mistake) {
    if (EBB_OWN(message))
        EBB_OWN(message)->mistake = mistake;
}

ebb_mistake ebb_last_mistake(void) {
    return EBB_OWN(message) ? EBB_OWN(message)->mistake : EBB_MISTAKE_OTHER;
}

void ebb_prefix_error(const char *site, const char *format, ...) {
    char text[EBB_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const ebb_mistake mistake = ebb_last_mistake();
    ebb_set_error(EBB_OWN(last_status), "%s%s%s: %s", site ? site : "", site ? ": " : "", text,
                  ebb_last_error());
    ebb_classify_error(mistake);
}

void ebb_set_null_error(const char *what) {
    static const char joint[] = " is NULL. The last failure on this thread was: ";
    const char *cause = ebb_last_error();
    const char *repeated = strstr(cause, joint);
    if (repeated)
        cause = repeated + strlen(joint);
    ebb_set_error(EBB_ERROR_ARGUMENT, "%s%s%s", what, *cause ? joint : " is NULL", cause);
}

const char *ebb_last_error(void) {
    if (EBB_OWN(message))
        return EBB_OWN(message)->text;
    return EBB_OWN(last_status) == EBB_OK ? "" : "the host is out of memory, even for this message";
}

ebb_status ebb_last_status(void) {
    return EBB_OWN(last_status);
}

ebb_saved_error ebb_save_error(void) {
    ebb_saved_error saved = {.status = EBB_OWN(last_status)};
    snprintf(saved.message, sizeof saved.message, "%s", ebb_last_error());
    return saved;
}

void ebb_restore_error(const ebb_saved_error *saved) {
    ebb_set_error(saved->status, "%s", saved->message);
}

ebb_status ebb_pass_on_error(ebb_saved_error *saved) {
    ebb_status status = saved->status;
    saved->status = EBB_OK;
    return status == EBB_OK ? EBB_OK : ebb_fail(status, "%s", saved->message);
}

void ebb_set_error_handler(ebb_error_handler *handler, void *context) {
    ebb_lock(EBB_LOCK_LISTS);
    user_handler = handler;
    user_context = context;
    ebb_unlock(EBB_LOCK_LISTS);
}

void ebb_raise(void) {
    ebb_lock(EBB_LOCK_LISTS);
    ebb_error_handler *handler = user_handler;
    void *context = user_context;
    ebb_unlock(EBB_LOCK_LISTS);
    if (!handler) {
        fprintf(stderr, "ebbpool: %s\n", ebb_last_error());
        abort();
    }
    handler(EBB_OWN(last_status), ebb_last_error(), context);
}

ebb_status ebb_check_written(FILE *file) {
    if (fflush(file) == 0 && !ferror(file))
        return EBB_OK;
    return ebb_fail(EBB_ERROR_ARGUMENT,
                    "cannot write to the file: it is full, or not open for writing");
}

ebb_status ebb_fail_compile(const char *log) {
    const char *start = strstr(log, "error");
    while (start && start > log && start[-1] != '\n')
        start--;
    return ebb_fail(EBB_ERROR_COMPILE, "the device's compiler said:\n%s", start ? start : log);
}
