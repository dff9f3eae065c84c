/* C's preprocessing tokens. Everything that reads a kernel file's text reads these, so line
 * splices, comments, strings and directives are understood in one place. */
#ifndef EBB_TEXT_TOKENS_H
#define EBB_TEXT_TOKENS_H

#include "base/text.h"

typedef enum {
    EBB_TOKEN_NONE, /* Stands before the first token and after the last. Its text is empty. */
    EBB_TOKEN_NAME,
    EBB_TOKEN_NUMBER,
    EBB_TOKEN_STRING,
    EBB_TOKEN_CHARACTER,
    EBB_TOKEN_HEADER, /* The "name" or <name> of an #include. */
    EBB_TOKEN_PUNCTUATOR
} ebb_token_kind;

typedef enum {
    EBB_IN_CODE,
    EBB_IN_DIRECTIVE, /* Of a #define, only as far as the macro's name and parameters. */
    EBB_IN_MACRO_BODY
} ebb_token_region;

typedef struct {
    ebb_word text;
    int line;
    ebb_token_kind kind;
    ebb_token_region region;
    bool starts_line;   /* No token stands before it on its line, once splices have joined lines. */
    bool follows_space; /* Or a comment. */
} ebb_token;

typedef struct {
    const ebb_token *first; /* The tokens lie in a row, up to one of kind EBB_TOKEN_NONE. */
    void *memory;           /* For the caller to free. */
} ebb_tokens;

/* Fails only if the host is out of memory. */
ebb_status ebb_tokenise(const char *text, ebb_tokens *tokens);

bool ebb_token_is(const ebb_token *token, const char *text);
bool ebb_token_starts_with(const ebb_token *token, ebb_word prefix);

/* Whether the token is one of several words, which spaces keep apart. */
bool ebb_token_is_among(const ebb_token *token, const char *words);

#define EBB_CONDITIONS "if ifdef ifndef elif elifdef elifndef"

/* Whether the token is the # of one of those directives, as in "if elif". */
bool ebb_starts_directive(const ebb_token *token, const char *names);

/* The first token of the next line. */
const ebb_token *ebb_next_line(const ebb_token *token);

/* A token's neighbours as the compiler will see them: in code they pass over directives, and in a
 * directive or a macro's body they end with it. Where there is none, the kind is EBB_TOKEN_NONE. */
const ebb_token *ebb_token_before(const ebb_token *token);
const ebb_token *ebb_token_after(const ebb_token *token);

/* The bracket that closes an opening one, or that opens a closing one. */
const ebb_token *ebb_matching_bracket(const ebb_token *bracket);

/* Whether the token is a name that an expression cannot follow directly, such as a type's or a
 * function's. `return` and its like are not. */
bool ebb_token_is_plain_name(const ebb_token *token);

#endif
