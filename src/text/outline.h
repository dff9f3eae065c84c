/* The parts of a kernel's code that stand outside any function, and which of them the kernel needs.
 * Other kernels are left out, and so are the helpers and the variables that it never reaches. */
#ifndef EBB_TEXT_OUTLINE_H
#define EBB_TEXT_OUTLINE_H

#include "text/preprocess.h"

typedef struct ebb_part {
    struct ebb_part *next;
    struct ebb_part *next_waiting;
    const struct ebb_part *overload; /* In C++, an earlier function of the same name. */
    enum {
        EBB_PART_OTHER, /* Such as a type. It is always needed. */
        EBB_PART_VARIABLE,
        EBB_PART_FUNCTION,
        EBB_PART_KERNEL
    } kind;
    bool is_needed;
    ebb_span tokens;
    ebb_span parameters; /* Of a kernel, all that is between its parentheses. */
    ebb_span body;       /* Between its braces. Its `first` is NULL if it has none. */
} ebb_part;

typedef struct {
    ebb_code code;
    ebb_part *parts; /* Only the needed ones. */
    ebb_part *kernel;
    ebb_name_table by_name;
} ebb_outline;

#define EBB_EACH_PART(part, outline) \
    for (ebb_part * (part) = (outline)->parts; (part); (part) = (part)->next)

ebb_status ebb_draw_outline(ebb_code code, ebb_outline *outline);

/* The function that a token calls, if the code defines it. Else NULL. */
const ebb_part *ebb_helper_called_at(const ebb_outline *outline, const ebb_token *name);

/* The first refusal in the needed parts, or in just those that are functions. NULL if there is
 * none.
 */
const ebb_token *ebb_first_refusal(const ebb_outline *outline, bool only_in_functions);

#endif
