#include "text/phases.h"

#include "base/error.h"
#include "text/files.h"

#include <stdlib.h>

#define ASSIGNMENTS "= += -= *= /= %= &= |= ^= <<= >>= ++ --"
#define CONTROLS "if for while switch EBB_EACH_ITEM"
#define ATOMICS \
    "ebb_atomic_add ebb_atomic_min ebb_atomic_max ebb_atomic_exchange ebb_atomic_compare_swap"

/* Tokens of code, from the first to the last. */
typedef struct {
    const ebb_token *first;
    const ebb_token *last;
} span;

#define EACH_TOKEN(token, tokens)                                     \
    for (const ebb_token *(token) = (tokens).first;                   \
         (token)->kind != EBB_TOKEN_NONE && (token) <= (tokens).last; \
         (token) = ebb_token_after(token))

typedef struct {
    const char *path;
    span kernel; /* With its parameters. */
} definition;

static ebb_status refuse(const definition *in, const ebb_token *token, const char *rule) {
    return ebb_fail(EBB_ERROR_COMPILE, "at %s:%d, `%.*s` %s", in->path, token->line,
                    token->text.length, token->text.start, rule);
}

static const ebb_token *after_brackets(const ebb_token *open) {
    return ebb_token_after(ebb_matching_bracket(open));
}

/* The last token of the statement that starts at a token. */
static const ebb_token *end_of_statement(const ebb_token *token) {
    if (ebb_token_is(token, "do"))
        return end_of_statement(ebb_token_after(end_of_statement(ebb_token_after(token))));
    if (ebb_token_is_among(token, CONTROLS)) {
        const ebb_token *last = end_of_statement(after_brackets(ebb_token_after(token)));
        bool has_else = ebb_token_is(token, "if") && ebb_token_is(ebb_token_after(last), "else");
        return has_else ? end_of_statement(ebb_token_after(ebb_token_after(last))) : last;
    }
    /* A loop that a macro makes, as in FOR(k) { ... }, ends with its braces. */
    if (token->kind == EBB_TOKEN_NAME && ebb_token_is(ebb_token_after(token), "(") &&
        ebb_token_is(after_brackets(ebb_token_after(token)), "{"))
        token = after_brackets(ebb_token_after(token));
    if (ebb_token_is(token, "{"))
        return ebb_matching_bracket(token);
    while (token->kind != EBB_TOKEN_NONE && !ebb_token_is(token, ";"))
        token = ebb_token_is_among(token, "( [ {") ? after_brackets(token) : ebb_token_after(token);
    return token;
}

/* Whether an expression is assigned to, as a whole or in some element or member. */
static bool is_assigned(span expression) {
    const ebb_token *next = ebb_token_after(expression.last);
    while (ebb_token_is_among(next, "[ ."))
        next =
            ebb_token_is(next, "[") ? after_brackets(next) : ebb_token_after(ebb_token_after(next));
    return ebb_token_is_among(next, ASSIGNMENTS) ||
           ebb_token_is_among(ebb_token_before(expression.first), "++ --");
}

/* Whether a token stands in an index, or among the arguments of a call. */
static bool is_in_arguments(const ebb_token *token) {
    while (token->kind != EBB_TOKEN_NONE && !ebb_token_is_among(token, "( [ { ;"))
        token = ebb_token_before(ebb_token_is_among(token, ") ] }") ? ebb_matching_bracket(token)
                                                                    : token);
    return ebb_token_is_among(token, "( [") &&
           !ebb_token_is_among(ebb_token_before(token), "for EBB_GROUP_KERNEL");
}

/* Whether a token stands to the right of an = with no comma between, as in `y = 2 * x`. */
static bool is_in_assigned_value(const ebb_token *token) {
    while (token->kind != EBB_TOKEN_NONE && !ebb_token_is_among(token, "( [ { } ; , " ASSIGNMENTS))
        token = ebb_token_before(ebb_token_is_among(token, ") ]") ? ebb_matching_bracket(token)
                                                                  : token);
    return ebb_token_is_among(token, ASSIGNMENTS);
}

/* In doubt a name counts as declared, so that no right kernel is refused. */
static bool may_be_declared(const ebb_token *name) {
    const ebb_token *before = ebb_token_before(name);
    if (!ebb_token_is_among(ebb_token_after(name), "= ; , [ ) {"))
        return false;
    if (ebb_token_is(before, ")")) {
        const ebb_token *opener = ebb_token_before(ebb_matching_bracket(before));
        return ebb_token_is_plain_name(opener) && !ebb_token_is_among(opener, CONTROLS);
    }
    if (ebb_token_is_among(before, "* ,"))
        return !is_in_arguments(name) && !is_in_assigned_value(name);
    return ebb_token_is_plain_name(before);
}

static bool is_declared_in(span tokens, const ebb_token *name) {
    EACH_TOKEN (token, tokens)
        if (ebb_words_are_equal(token->text, name->text) && may_be_declared(token))
            return true;
    return false;
}

static bool is_declared_around(const definition *in, span block, const ebb_token *name) {
    const ebb_token *token = in->kernel.first;
    for (; token->kind != EBB_TOKEN_NONE && token < block.first; token = ebb_token_after(token)) {
        if (ebb_token_is(token, "EBB_EACH_ITEM"))
            token = end_of_statement(token);
        else if (is_declared_in((span){token, token}, name))
            return true;
    }
    return false;
}

static bool has_label(span block, const ebb_token *label) {
    EACH_TOKEN (token, block)
        if (ebb_words_are_equal(token->text, label->text) &&
            ebb_token_is(ebb_token_after(token), ":"))
            return true;
    return false;
}

static ebb_status check_block(const definition *in, span block) {
    EACH_TOKEN (token, ((span){ebb_token_after(block.first), block.last})) {
        if (ebb_token_is(token, "return") ||
            (ebb_token_is(token, "goto") && !has_label(block, ebb_token_after(token))))
            return refuse(
                in, token,
                "would leave the other items waiting at the end of EBB_EACH_ITEM. Use `continue`");
        if (ebb_token_is(token, "EBB_EACH_ITEM"))
            return refuse(in, token,
                          "stands inside another. Give the outer one an index for each side");
        bool is_variable =
            token->kind == EBB_TOKEN_NAME && !ebb_token_is_among(ebb_token_before(token), ". ->");
        if (is_variable && is_assigned((span){token, token}) &&
            !is_declared_in((span){block.first, token}, token) &&
            is_declared_around(in, block, token))
            return refuse(
                in, token,
                "is assigned in EBB_EACH_ITEM and declared outside it, so the CPU would "
                "have one and a device many. Declare it inside, by EBB_PER_ITEM, or as an "
                "EBB_SHARED parameter");
    }
    return EBB_OK;
}

static bool writes_array(const ebb_token *token) {
    return ebb_token_is_among(token, ATOMICS) ||
           (ebb_token_is(token, "ebb_at") &&
            is_assigned((span){token, ebb_matching_bracket(ebb_token_after(token))}));
}

static ebb_status check_body(const definition *in) {
    EACH_TOKEN (token, ((span){after_brackets(ebb_token_after(in->kernel.first)), in->kernel.last}))
        if (ebb_token_is(token, "EBB_SHARED"))
            return refuse(in, token,
                          "has no memory in the body. Declare it among the kernel's parameters");
    EACH_TOKEN (token, in->kernel) {
        if (writes_array(token))
            return refuse(in, token,
                          "writes outside EBB_EACH_ITEM, which the CPU would do once and a device "
                          "once for each item. Let one item do it");
        if (!ebb_token_is(token, "EBB_EACH_ITEM"))
            continue;
        const span block = {token, end_of_statement(token)};
        EBB_TRY(check_block(in, block));
        token = block.last;
    }
    return EBB_OK;
}

/* Compilers differ in which line of a macro's arguments they give as its line. */
static ebb_status check_definition(const ebb_tokens *file, const ebb_internal_origin *origin) {
    for (const ebb_token *token = file->first; token->kind != EBB_TOKEN_NONE; token++) {
        if (token->region != EBB_IN_CODE || !ebb_token_is(token, "EBB_GROUP_KERNEL"))
            continue;
        const ebb_token *close = ebb_matching_bracket(ebb_token_after(token));
        if (token->line <= origin->line && origin->line <= close->line)
            return check_body(
                &(definition){origin->path, {token, ebb_matching_bracket(ebb_token_after(close))}});
    }
    return EBB_OK;
}

ebb_status ebb_check_phases(const ebb_internal_kernel *kernel) {
    const ebb_internal_record *record = ebb_record_at(*kernel->records, &kernel->origin);
    if (!record || !record->text)
        return EBB_OK;
    ebb_tokens file;
    EBB_TRY(ebb_tokenise(record->text, &file));
    ebb_status status = check_definition(&file, &kernel->origin);
    free(file.memory);
    return status;
}
