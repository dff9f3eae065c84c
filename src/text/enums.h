/* In C an enum with no negative value is unsigned, and in C++ its arithmetic is that of an int. So
 * `2 * side - 1` can differ. */
#ifndef EBB_TEXT_ENUMS_H
#define EBB_TEXT_ENUMS_H

#include "text/preprocess.h"

/* For a device whose language is not the host's. Moves each enum's definition in front of the
 * declaration that holds it, and replaces each use of its type by the host's integer type. */
void ebb_replace_enums(ebb_code *code);

/* Notes in the code the names of enums, of their values, and of what is declared with their
 * types. */
void ebb_note_enum_names(ebb_code *code);

/* Whether an expression may be of an enum's type. Any arithmetic would make it an integer. */
bool ebb_may_be_enum(const ebb_code *code, ebb_span expression);

#endif
