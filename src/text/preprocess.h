/* A C preprocessor that reads a kernel's files again, as the host's compiler read them.
 *
 * A *root* is an embedded file that the host's own code included. The roots are read in the host's
 * order, up to the kernel's own, so that each macro is as it was. Where that cannot be known, the
 * output has a refusal. */
#ifndef EBB_TEXT_PREPROCESS_H
#define EBB_TEXT_PREPROCESS_H

#include "text/predefined.h"

#include <ebbpool/internal/launch.h>

/* What the host's compiler makes of code on which C's dialects differ. */
typedef struct {
    bool is_cpp;
    bool has_unsigned_char;
} ebb_host_language;

typedef struct {
    ebb_region *region;
    const ebb_internal_kernel *kernel;
    ebb_span tokens; /* With their brackets paired. */
    ebb_host_language host;
    ebb_name_table enum_names;
    bool speaks_of_devices; /* Some condition tests EBB_ON_DEVICE, or a macro of their compilers. */
} ebb_code;

/* Gives the code of the kernel's root and of all that it includes. */
ebb_status ebb_preprocess(ebb_region *region, const ebb_internal_kernel *kernel,
                          ebb_audience audience, ebb_code *code);

#define EBB_KERNEL_WORDS "EBB_KERNEL EBB_REDUCTION EBB_GROUP_KERNEL"

/* Whether the token starts the definition of the kernel with that name. */
static inline bool ebb_starts_kernel(const ebb_token *token, const char *name) {
    return ebb_token_is_among(token, EBB_KERNEL_WORDS) && ebb_token_is(token + 1, "(") &&
           ebb_token_is(token + 2, name);
}

#endif
