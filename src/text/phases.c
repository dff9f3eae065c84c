#include "text/phases.h"

#include "base/error.h"
#include "text/declarations.h"

/* One that is in scope. */
typedef struct variable {
    const struct variable *outer;
    ebb_declarator declarator;
    bool is_const;
    bool is_in_block;
} variable;

typedef struct {
    const ebb_uses *uses;
    ebb_name_table *helpers_seen;
    const variable *variables;
    ebb_span block; /* Its `first` is NULL outside the blocks. */
} scope;

static ebb_status refuse(const ebb_token *token, const char *rule) {
    return ebb_fail(EBB_ERROR_COMPILE, "at %s:%d, `%.*s` %s", token->visit->path, token->line,
                    EBB_SPELLING(token), rule);
}

static ebb_token *after_pragmas(ebb_token *token) {
    while (token->kind == EBB_TOKEN_PRAGMA || ebb_token_is(token, "_Pragma"))
        token = ebb_step_over(token + (token->kind != EBB_TOKEN_PRAGMA));
    return token;
}

/* The token after the statement that starts at a token. */
static ebb_token *after_statement(ebb_token *token) {
    token = after_pragmas(token);
    if (ebb_token_is(token, "do"))
        return after_statement(after_statement(token + 1));
    if (ebb_token_is_among(token, "if for while switch EBB_EACH_ITEM") &&
        ebb_token_is(token + 1, "(")) {
        ebb_token *after = after_statement(ebb_step_over(token + 1));
        return ebb_token_is(token, "if") && ebb_token_is(after, "else") ? after_statement(after + 1)
                                                                        : after;
    }
    if (ebb_token_is(token, "{"))
        return ebb_step_over(token);
    ebb_token *end = ebb_statement_from(token).end;
    return end + ebb_token_is(end, ";");
}

static void declare(scope *in, ebb_span declaration) {
    const bool is_const = ebb_declares_constant_object(in->uses, declaration);
    const int of_type = ebb_indirections_of_type(in->uses, declaration);
    while (declaration.first < declaration.end) {
        variable *added = EBB_REGION_NEW(in->uses->outline->code.region, variable);
        *added = (variable){in->variables, ebb_read_declarator(ebb_take_to_comma(&declaration)),
                            is_const, in->block.first != NULL};
        added->declarator.indirections += of_type;
        in->variables = added->declarator.name ? added : in->variables;
    }
}

static const variable *variable_named(const scope *in, const ebb_token *name) {
    const variable *each = name->kind == EBB_TOKEN_NAME && !ebb_token_is_among(name - 1, ". ->")
                               ? in->variables
                               : NULL;
    while (each && !ebb_words_are_equal(each->declarator.name->text, name->text))
        each = each->outer;
    return each;
}

/* Each helper is looked into once. Had it written, the check would have ended there. */
static bool has_effect(const scope *in, ebb_token *token) {
    if (ebb_token_is(token, "printf") || ebb_writes_element(in->uses, token))
        return true;
    const ebb_part *helper = ebb_helper_called_at(in->uses->outline, token);
    if (!helper || ebb_names_find(in->helpers_seen, token->text))
        return false;
    ebb_names_add(in->uses->outline->code.region, in->helpers_seen, token->text, 0);
    for (; helper; helper = helper->overload)
        EBB_EACH_TOKEN (inner, helper->body)
            if (has_effect(in, inner))
                return true;
    return false;
}

static bool has_label(ebb_span code, const ebb_token *label, bool passes_blocks) {
    EBB_EACH_TOKEN (token, code) {
        if (passes_blocks && ebb_token_is(token, "EBB_EACH_ITEM"))
            token = after_statement(token) - 1;
        else if (ebb_words_are_equal(token->text, label->text) && ebb_token_is(token + 1, ":"))
            return true;
    }
    return false;
}

static ebb_status check_in_block(const scope *in, ebb_token *token) {
    if (ebb_token_is(token, "return") ||
        (ebb_token_is(token, "goto") && !has_label(in->block, token + 1, false)))
        return refuse(
            token,
            "would leave the other items waiting at the end of EBB_EACH_ITEM. Use `continue`");
    if (ebb_token_is(token, "EBB_EACH_ITEM"))
        return refuse(token, "stands inside another. Give the outer one an index for each side");
    const variable *named = variable_named(in, token);
    if (named && !named->is_in_block &&
        ebb_may_change(in->uses, (ebb_span){token, token + 1}, named->declarator.indirections,
                       named->is_const))
        return refuse(
            token, "is assigned in EBB_EACH_ITEM, or its address is handed on, and it is declared "
                   "outside, so the CPU would have one and a device many. Declare it inside, by "
                   "EBB_PER_ITEM, as an EBB_SHARED parameter, or const");
    return EBB_OK;
}

static ebb_status check_outside_blocks(const scope *in, ebb_token *token) {
    if (ebb_token_is(token, "goto") && !has_label(in->uses->outline->kernel->body, token + 1, true))
        return refuse(token, "jumps into an EBB_EACH_ITEM. Put a condition around what it skips");
    const variable *named = in->uses->has_pointer_member ? variable_named(in, token) : NULL;
    if (named && !named->is_const && token != named->declarator.name &&
        ebb_lends_address(in->uses, (ebb_span){token, token + 1}, named->declarator.indirections))
        return refuse(
            token,
            "has its address taken outside EBB_EACH_ITEM, and a struct could carry that into a "
            "block. Make the struct's pointer one to const");
    if (has_effect(in, token))
        return refuse(token,
                      "writes outside EBB_EACH_ITEM, which the CPU would do once and a device "
                      "once for each item. Let one item do it");
    return EBB_OK;
}

/* A brace may also start an initialiser, and a colon a part of `?:`. */
static bool starts_statement(const ebb_token *token) {
    const ebb_token *before = token - 1;
    if (ebb_token_is(before, ":"))
        return ebb_token_is_among(token, EBB_TYPE_WORDS) || token[1].kind == EBB_TOKEN_NAME;
    if (ebb_token_is_among(before, "{ ("))
        return ebb_token_is(before, "{") ? !ebb_token_is_among(before - 1, "= ,")
                                         : ebb_token_is(before - 1, "for");
    return ebb_token_is_among(before, "; }") || before->kind == EBB_TOKEN_PRAGMA;
}

static ebb_status check_statements(scope in, ebb_span code);

/* Checks code that has a scope of its own, and passes it. */
static ebb_status check_inner(scope in, ebb_token **token) {
    ebb_token *first = *token;
    const ebb_span inner = {first + 1, after_statement(first)};
    *token = inner.end - 1;
    if (!ebb_token_is(first, "EBB_EACH_ITEM"))
        return check_statements(in, inner);
    in.block = inner;
    return check_statements(in, inner);
}

static ebb_status check_statements(scope in, ebb_span code) {
    EBB_EACH_TOKEN (token, code) {
        if (ebb_token_is(token, "EBB_SHARED"))
            return refuse(token,
                          "has no memory in the body. Declare it among the kernel's parameters");
        if (starts_statement(token) && ebb_starts_declaration(token))
            declare(&in, ebb_statement_from(token));
        else if (ebb_token_is(token, "EBB_PER_ITEM") && !in.block.first)
            token = ebb_partner(token + 1);
        EBB_TRY(in.block.first ? check_in_block(&in, token) : check_outside_blocks(&in, token));
        if (ebb_token_is_among(token, "{ for EBB_EACH_ITEM"))
            EBB_TRY(check_inner(in, &token));
    }
    return EBB_OK;
}

ebb_status ebb_check_phases(const ebb_uses *uses) {
    const ebb_part *kernel = uses->outline->kernel;
    if (uses->outline->code.kernel->kind != EBB_INTERNAL_OF_GROUPS)
        return EBB_OK;
    ebb_name_table helpers_seen = {0};
    scope in = {uses, .helpers_seen = &helpers_seen};
    ebb_span parameters = kernel->parameters;
    ebb_take_to_comma(&parameters); /* The kernel's name. */
    while (parameters.first < parameters.end)
        declare(&in, ebb_take_to_comma(&parameters));
    return check_statements(in, kernel->body);
}

/* A read goes through one of the language's accessors, a helper or a pointer. */
static bool may_read(const ebb_outline *outline, ebb_span code) {
    EBB_EACH_TOKEN (token, code) {
        const ebb_token *before = token - 1;
        const bool follows_operand = ebb_token_is_plain_name(before) ||
                                     before->kind == EBB_TOKEN_NUMBER || ebb_token_is(before, "]");
        if (ebb_token_is(token, "EBB_PER_ITEM"))
            token = ebb_partner(token + 1);
        else if (ebb_token_is_among(token, "ebb_* ->") || ebb_helper_called_at(outline, token) ||
                 (ebb_token_is(token, "*") && !follows_operand) ||
                 (ebb_token_is(token, "[") &&
                  !(ebb_token_is_among(before, "dims strides") && ebb_token_is(before - 1, "."))))
            return true;
    }
    return false;
}

typedef struct {
    const ebb_outline *outline;
    bool jumps_after_read; /* The flow is then not followed, and every barrier stays. */
} flow;

/* Takes and gives whether an item may have read an array since its last barrier. */
static bool follow_statement(flow *in, ebb_token *first, bool has_read) {
    ebb_token *end = after_statement(first);
    first = after_pragmas(first);
    if (ebb_token_is(first, "EBB_EACH_ITEM")) {
        first->respelled = has_read ? NULL : "EBB_INTERNAL_EACH_ITEM_AT_ONCE";
        return false;
    }
    if (ebb_token_is(first, "{")) {
        for (ebb_token *next = first + 1; next < end - 1; next = after_statement(next))
            has_read = follow_statement(in, next, has_read);
        return has_read;
    }
    if (!ebb_token_is_among(first, "if for while")) {
        has_read |= may_read(in->outline, (ebb_span){first, end});
        EBB_EACH_TOKEN (token, ((ebb_span){first, end}))
            in->jumps_after_read |= has_read && ebb_token_is_among(token, "break continue goto");
        return has_read;
    }
    ebb_token *body = ebb_step_over(first + 1), *after_body = after_statement(body);
    has_read |= may_read(in->outline, ebb_inside(first + 1));
    const bool after_once = follow_statement(in, body, has_read);
    if (after_body < end) /* At an `else`. */
        return follow_statement(in, after_body + 1, has_read) || after_once;
    if (!ebb_token_is(first, "if") && after_once && !has_read)
        follow_statement(in, body, true);
    return has_read || after_once;
}

void ebb_spare_barriers(const ebb_outline *outline) {
    const ebb_span body = outline->kernel->body;
    flow in = {outline, false};
    if (outline->code.kernel->kind != EBB_INTERNAL_OF_GROUPS)
        return;
    follow_statement(&in, body.first - 1, false);
    EBB_EACH_TOKEN (token, body)
        if (in.jumps_after_read && ebb_token_is(token, "EBB_EACH_ITEM"))
            token->respelled = NULL;
}
