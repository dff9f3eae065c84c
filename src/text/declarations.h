/* Finding what a declaration declares, by its shape alone. Macros have been expanded, and brackets
 * paired. */
#ifndef EBB_TEXT_DECLARATIONS_H
#define EBB_TEXT_DECLARATIONS_H

#include "text/tokens.h"

#define EBB_TYPE_WORDS                                                                         \
    "const bool _Bool char short int long signed unsigned float double size_t int8_t int16_t " \
    "int32_t int64_t uint8_t uint16_t uint32_t uint64_t"

/* Whether a statement that starts at the token is a declaration. */
bool ebb_starts_declaration(const ebb_token *token);

/* Whether the token is the `{` of a struct or a union. */
bool ebb_opens_struct(const ebb_token *token);

/* From a token up to the next `;` that is outside brackets, or to the bracket that closes around
 * it.
 */
ebb_span ebb_statement_from(ebb_token *first);

/* Takes the tokens up to the next comma that is outside brackets, and passes that comma. */
ebb_span ebb_take_to_comma(ebb_span *list);

/* What is between an opening bracket and its partner. */
ebb_span ebb_inside(const ebb_token *open);

/* An expression less, or with, all the parentheses around it. Those of a call are not its own. */
ebb_span ebb_without_parentheses(ebb_span expression);
ebb_span ebb_with_parentheses(ebb_span expression);

/* The opening bracket that is nearest around a token, or an earlier `;` inside that bracket. */
ebb_token *ebb_bracket_around(ebb_token *token);

/* The first token outside brackets that is one of the words, or NULL. */
ebb_token *ebb_find_outside_brackets(ebb_span tokens, const char *words);

typedef struct {
    ebb_token *name;  /* NULL if there is none, as in `struct point { ... }`. */
    int indirections; /* Its stars and its [] together. */
} ebb_declarator;

/* Given one part of a declaration, from ebb_take_to_comma. */
ebb_declarator ebb_read_declarator(ebb_span part);

/* Whether what the declaration's type leads to is const, as in `const float *p`. */
bool ebb_declares_const(ebb_span declaration);

#endif
