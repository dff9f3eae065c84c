/* C's preprocessing tokens, and lists of them. */
#ifndef EBB_TEXT_TOKENS_H
#define EBB_TEXT_TOKENS_H

#include "text/region.h"

typedef enum {
    EBB_TOKEN_NONE, /* Stands before a list's first token and after its last. Its text is empty. */
    EBB_TOKEN_NAME,
    EBB_TOKEN_NUMBER,
    EBB_TOKEN_STRING,
    EBB_TOKEN_CHARACTER,
    EBB_TOKEN_HEADER, /* The "name" or <name> of an #include. */
    EBB_TOKEN_PUNCTUATOR,
    EBB_TOKEN_PRAGMA, /* Its text is the whole directive. */
    /* Stands for something that a device cannot match, and its text says why. It fails a kernel
     * only if it is in code that the kernel needs. */
    EBB_TOKEN_REFUSAL
} ebb_token_kind;

/* One pass through a file, or through the part of it inside an include guard. */
typedef struct ebb_visit {
    const char *path;
    struct ebb_need *needs; /* The visits that its #includes made, or found made already. */
    bool maths_keeps_float; /* In a helper, as in C++ and after <tgmath.h>. */
    bool is_needed;         /* By the kernel in hand. */
} ebb_visit;

typedef struct {
    ebb_word text;
    const ebb_visit *visit;
    const char *respelled; /* What a device gets in place of the text, or NULL. */
    int line;
    /* How many tokens on, or back, the matching bracket is. In a file, the # of a conditional's
     * branch has the distance to the # that ends the branch. */
    int partner;
    uint8_t kind;
    bool starts_line;   /* No token stands before it on its line, once splices have joined lines. */
    bool follows_space; /* Or a comment. */
    bool is_spent;      /* It names a macro that it was met inside of, so it is never expanded. */
    bool is_counted;    /* Its value comes from __COUNTER__. */
} ebb_token;

/* `end` is past the last. */
typedef struct {
    ebb_token *first;
    ebb_token *end;
} ebb_span;

#define EBB_EACH_TOKEN(token, span) \
    for (ebb_token * (token) = (span).first; (token) < (span).end; (token)++)

/* It starts zeroed. */
typedef struct {
    ebb_span span;
    size_t room;
} ebb_token_list;

void ebb_list_add(ebb_region *region, ebb_token_list *list, ebb_token token);
void ebb_list_add_all(ebb_region *region, ebb_token_list *list, ebb_span tokens);

static inline ptrdiff_t ebb_span_length(ebb_span span) {
    return span.end - span.first;
}

/* A refusal at a token's place. Its message starts with that place. */
__attribute__((format(EBB_PRINTF_KIND, 3, 4))) ebb_token
ebb_refusal(ebb_region *region, const ebb_token *at, const char *format, ...);

/* For "%.*s". */
#define EBB_SPELLING(token) (token)->text.length, (token)->text.start

bool ebb_token_is(const ebb_token *token, const char *text);

/* Whether the token is one of several words, which spaces keep apart. A name that ends in `*`, such
 * as `make_*`, is every name that starts so. */
bool ebb_token_is_among(const ebb_token *token, const char *words);

/* Whether the token is a name that an expression cannot follow directly, such as a type's or a
 * function's. `return` and its like are not. */
bool ebb_token_is_plain_name(const ebb_token *token);

/* The tokens with a space wherever one stood. For a string, " and \ in literals are escaped. */
char *ebb_spell(ebb_region *region, ebb_span tokens, bool for_string);

/* Sets the partner of each bracket that has one. */
void ebb_pair_brackets(ebb_span tokens);

/* The bracket that matches this one, or the token itself if there is none. */
static inline ebb_token *ebb_partner(const ebb_token *token) {
    return (ebb_token *)token + token->partner;
}

/* The next token that is not inside the brackets which this one opens. */
static inline ebb_token *ebb_step_over(const ebb_token *token) {
    return (token->partner > 0 ? ebb_partner(token) : (ebb_token *)token) + 1;
}

#endif
