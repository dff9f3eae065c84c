#include "text/outline.h"

#include "base/error.h"
#include "text/declarations.h"

/* The parts that declare one name, the latest first. */
typedef struct declaration {
    struct declaration *earlier;
    ebb_part *part;
} declaration;

static const declaration *declarations_of(const ebb_outline *outline, const ebb_token *name) {
    declaration **latest =
        name->kind == EBB_TOKEN_NAME ? ebb_names_find(&outline->by_name, name->text) : NULL;
    return latest ? *latest : NULL;
}

static void declare(ebb_outline *outline, const ebb_token *name, ebb_part *part) {
    ebb_region *region = outline->code.region;
    declaration **latest =
        ebb_names_add(region, &outline->by_name, name->text, sizeof(declaration *));
    declaration *added = EBB_REGION_NEW(region, declaration);
    *added = (declaration){*latest, part};
    *latest = added;
}

static bool opens_parameters(const ebb_token *token) {
    return ebb_token_is(token, "(") && token->partner > 0 && token[-1].kind == EBB_TOKEN_NAME &&
           !ebb_token_is_among(token - 1, "__attribute__ _Alignas alignas") &&
           ebb_token_is_among(ebb_step_over(token), "{ ; __attribute__ noexcept");
}

/* A part ends with a function's body, or else with a semicolon. */
static ebb_part measure_part(ebb_token *first) {
    ebb_part part = {.tokens = {first, first + 1}};
    if (first->kind == EBB_TOKEN_PRAGMA || first->kind == EBB_TOKEN_REFUSAL)
        return part;
    bool has_initialiser = false;
    ebb_token *token = first;
    for (; token->kind != EBB_TOKEN_NONE && !part.body.first; token = ebb_step_over(token)) {
        has_initialiser |= ebb_token_is(token, "=");
        part.tokens.end = ebb_step_over(token);
        if (ebb_token_is(token, ";"))
            break;
        if (!has_initialiser && opens_parameters(token))
            part.parameters = ebb_inside(token);
        else if (part.parameters.first && ebb_token_is(token, "{"))
            part.body = ebb_inside(token);
    }
    return part;
}

static void name_part(ebb_outline *outline, ebb_part *part) {
    const ebb_token *first = part->tokens.first;
    const ebb_token *name = part->parameters.first ? part->parameters.first - 2 : NULL;
    if (name && part->body.first && ebb_token_is_among(name, EBB_KERNEL_WORDS)) {
        part->kind = EBB_PART_KERNEL;
        if (ebb_starts_kernel(name, outline->code.kernel->name))
            outline->kernel = part;
        return;
    }
    if (!ebb_starts_declaration(first) || ebb_find_outside_brackets(part->tokens, "typedef using"))
        return;
    if (name) {
        part->kind = EBB_PART_FUNCTION;
        part->overload = ebb_helper_called_at(outline, name);
        declare(outline, name, part);
        return;
    }
    for (ebb_span rest = part->tokens; rest.first < rest.end;) {
        name = ebb_read_declarator(ebb_take_to_comma(&rest)).name;
        if (name) {
            part->kind = EBB_PART_VARIABLE;
            declare(outline, name, part);
        }
    }
}

/* As in `static const struct { int a; } table[2] = {...};`. */
static bool defines_type(const ebb_part *part) {
    const ebb_token *first = ebb_find_outside_brackets(part->tokens, "{ =");
    return part->kind == EBB_PART_VARIABLE && first && ebb_token_is(first, "{");
}

static void mark_needed(ebb_part *part, ebb_part **waiting) {
    if (part->is_needed)
        return;
    part->is_needed = true;
    part->next_waiting = *waiting;
    *waiting = part;
}

/* The list of parts is backwards until now. */
static void keep_needed_parts(ebb_outline *outline) {
    ebb_part *waiting = NULL; /* Needed, and not yet searched for names. */
    EBB_EACH_PART (part, outline)
        if (part == outline->kernel || part->kind == EBB_PART_OTHER || defines_type(part))
            mark_needed(part, &waiting);
    while (waiting) {
        const ebb_span tokens = waiting->tokens;
        waiting = waiting->next_waiting;
        EBB_EACH_TOKEN (token, tokens)
            for (const declaration *each = declarations_of(outline, token);
                 each && !ebb_token_is_among(token - 1, ". ->"); each = each->earlier)
                mark_needed(each->part, &waiting);
    }
    ebb_part *backwards = outline->parts;
    outline->parts = NULL;
    for (ebb_part *next; backwards; backwards = next) {
        next = backwards->next;
        backwards->next = outline->parts;
        outline->parts = backwards->is_needed ? backwards : outline->parts;
    }
}

/* Passes over stray semicolons, and over `extern "C" {` with its `}`, which a C++ host has read. */
static ebb_token *start_of_part(ebb_token *token) {
    for (;;) {
        if (ebb_token_is(token, "extern") && token[1].kind == EBB_TOKEN_STRING)
            token += 2 + ebb_token_is(token + 2, "{");
        else if (ebb_token_is_among(token, "; }"))
            token++;
        else
            return token;
    }
}

ebb_status ebb_draw_outline(ebb_code code, ebb_outline *outline) {
    *outline = (ebb_outline){.code = code};
    for (ebb_token *first = start_of_part(code.tokens.first); first < code.tokens.end;) {
        ebb_part *part = EBB_REGION_NEW(code.region, ebb_part);
        *part = measure_part(first);
        part->next = outline->parts;
        outline->parts = part;
        name_part(outline, part);
        first = start_of_part(part->tokens.end);
    }
    keep_needed_parts(outline);
    if (outline->kernel)
        return EBB_OK;
    EBB_EACH_TOKEN (token, code.tokens)
        if (token->kind == EBB_TOKEN_REFUSAL)
            return ebb_fail(EBB_ERROR_COMPILE, "%.*s", EBB_SPELLING(token));
    return ebb_fail(
        EBB_ERROR_COMPILE,
        "at %s:%d, it stands inside braces. Put a namespace around the #include instead",
        code.kernel->origin.path, code.kernel->origin.line);
}

const ebb_part *ebb_helper_called_at(const ebb_outline *outline, const ebb_token *name) {
    const declaration *each = ebb_token_is(name + 1, "(") ? declarations_of(outline, name) : NULL;
    while (each && !each->part->body.first)
        each = each->earlier;
    return each ? each->part : NULL;
}

const ebb_token *ebb_first_refusal(const ebb_outline *outline, bool only_in_functions) {
    EBB_EACH_PART (part, outline)
        EBB_EACH_TOKEN (token, part->tokens)
            if (token->kind == EBB_TOKEN_REFUSAL && (part->body.first || !only_in_functions))
                return token;
    return NULL;
}
