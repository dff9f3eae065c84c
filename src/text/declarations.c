#include "text/declarations.h"

#define WORDS_WITH_A_TYPE_INSIDE                                                                   \
    "EBB_ARRAY EBB_STRUCT EBB_VALUE EBB_SHARED __typeof__ __typeof typeof __attribute__ _Alignas " \
    "alignas"

/* `a * b;` could be a product, but only one whose value is thrown away. */
bool ebb_starts_declaration(const ebb_token *token) {
    if (ebb_token_is_among(token, "struct union enum " EBB_TYPE_WORDS " " WORDS_WITH_A_TYPE_INSIDE))
        return true;
    if (!ebb_token_is_plain_name(token))
        return false;
    do
        token++;
    while (ebb_token_is(token, "*"));
    return token->kind == EBB_TOKEN_NAME;
}

bool ebb_opens_struct(const ebb_token *token) {
    if (!ebb_token_is(token, "{"))
        return false;
    token -=
        1 + (token[-1].kind == EBB_TOKEN_NAME && !ebb_token_is_among(token - 1, "struct union"));
    if (token->partner < 0 && ebb_token_is(ebb_partner(token) - 1, "__attribute__"))
        token = ebb_partner(token) - 2;
    return ebb_token_is_among(token, "struct union");
}

ebb_span ebb_statement_from(ebb_token *first) {
    ebb_token *end = first;
    while (end->kind != EBB_TOKEN_NONE && end->partner >= 0 && !ebb_token_is(end, ";"))
        end = ebb_step_over(end);
    return (ebb_span){first, end};
}

ebb_token *ebb_find_outside_brackets(ebb_span tokens, const char *words) {
    for (ebb_token *token = tokens.first; token < tokens.end; token = ebb_step_over(token))
        if (ebb_token_is_among(token, words))
            return token;
    return NULL;
}

ebb_span ebb_take_to_comma(ebb_span *list) {
    ebb_token *comma = ebb_find_outside_brackets(*list, ",");
    const ebb_span part = {list->first, comma ? comma : list->end};
    list->first = comma ? comma + 1 : list->end;
    return part;
}

ebb_span ebb_inside(const ebb_token *open) {
    ebb_token *first = (ebb_token *)open + 1;
    return (ebb_span){first, open->partner > 0 ? ebb_partner(open) : first};
}

ebb_span ebb_without_parentheses(ebb_span expression) {
    while (ebb_token_is(expression.first, "(") && ebb_step_over(expression.first) == expression.end)
        expression = ebb_inside(expression.first);
    return expression;
}

ebb_span ebb_with_parentheses(ebb_span expression) {
    while (ebb_token_is(expression.first - 1, "(") &&
           ebb_partner(expression.first - 1) == expression.end &&
           !ebb_token_is_plain_name(expression.first - 2))
        expression = (ebb_span){expression.first - 1, expression.end + 1};
    return expression;
}

ebb_token *ebb_bracket_around(ebb_token *token) {
    for (token--; token->kind != EBB_TOKEN_NONE && token->partner <= 0 && !ebb_token_is(token, ";");
         token--)
        token = ebb_partner(token);
    return token;
}

/* The name is the last one before the initialiser or the parameters. */
ebb_declarator ebb_read_declarator(ebb_span part) {
    ebb_declarator read = {0};
    for (ebb_token *token = part.first; token < part.end && !ebb_token_is_among(token, "= :");
         token = ebb_step_over(token)) {
        read.indirections += ebb_token_is_among(token, "* [");
        if (ebb_token_is(token, "(") &&
            (ebb_token_is(token + 1, "*") || ebb_token_is_among(token - 1, EBB_TYPE_WORDS))) {
            const ebb_declarator inner = ebb_read_declarator(ebb_inside(token));
            read = (ebb_declarator){inner.name, read.indirections + inner.indirections};
        } else if (ebb_token_is_among(token, WORDS_WITH_A_TYPE_INSIDE)) {
            token++;
        } else if (ebb_token_is_among(token, "struct union enum")) {
            token += !ebb_token_is_among(token + 1, "__attribute__ {"); /* The tag. */
        } else if (ebb_token_is(token, "{")) {
            read.name = NULL;
        } else if (token->kind == EBB_TOKEN_NAME) {
            read.name = token;
        }
    }
    return read;
}

bool ebb_declares_const(ebb_span declaration) {
    const ebb_token *first =
        ebb_find_outside_brackets(declaration, "const constexpr EBB_CONSTANT * = ,");
    return first && first->kind == EBB_TOKEN_NAME;
}
