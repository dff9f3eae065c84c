/* Which branch of a conditional the host took. A `hash` is the # of an #if, an #elif or an #else,
 * or of one of their other spellings. */
#ifndef EBB_TEXT_BRANCHES_H
#define EBB_TEXT_BRANCHES_H

#include "text/condition.h"
#include "text/place.h"

/* The lines up to the conditional's next directive. */
ebb_span ebb_branch_at(ebb_token *hash);

/* The name in `#ifndef NAME` or `#if !defined(NAME)`, or NULL. */
const ebb_token *ebb_name_tested_for_absence(const ebb_token *hash);

/* Works the condition out. One that has an unknown name is still settled if the branch that the
 * host took is plain: by a record that it made there, or because it is an include guard. */
ebb_verdict ebb_judge_branch(const ebb_text_place *in, ebb_token *hash);

/* From here on, code at this place is refused for the sake of the unknown name. */
void ebb_start_doubting(ebb_text_place *in, const ebb_token *unknown);

#endif
