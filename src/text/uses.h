/* What code does with a variable or an element that it names. */
#ifndef EBB_TEXT_USES_H
#define EBB_TEXT_USES_H

#include "text/outline.h"

typedef struct {
    const ebb_outline *outline;
    ebb_name_table
        member_indirections; /* The most that a member of that name has, in any struct. */
} ebb_uses;

ebb_uses ebb_prepare_uses(const ebb_outline *outline);

/* Whether the expression, or some element or member of it, is assigned to. Handing on its address
 * counts too, unless that goes to a pointer to const. */
bool ebb_may_change(const ebb_uses *uses, ebb_span expression, int indirections, bool is_const);

/* Whether the token starts an atomic, or an ebb_at that may be changed. */
bool ebb_writes_element(const ebb_uses *uses, ebb_token *token);

/* The declaration of the helper's parameter that an expression is the whole argument for. Its
 * `first` is NULL if there is none. */
ebb_span ebb_parameter_for(const ebb_outline *outline, ebb_span expression);

#endif
