#include "text/macros.h"

#include "base/error.h"
#include "text/scan.h"

/* Calls of macros inside each other's arguments. Each takes some stack. */
#define MOST_NESTED_CALLS 256

ebb_macro *ebb_macro_named(ebb_macros *macros, ebb_word name) {
    ebb_macro *macro = ebb_names_add(macros->region, &macros->table, name, sizeof *macro);
    /* Between two outermost files, the host's own code may have defined it again. */
    if (macro->state == EBB_MACRO_UNDEFINED && !macro->is_setting && macro->root != macros->root)
        macro->state = EBB_MACRO_UNKNOWN;
    return macro;
}

void ebb_set_macro_state(ebb_macros *macros, ebb_macro *macro, ebb_macro_state state) {
    *macro = (ebb_macro){state, .root = macros->root, .change = ++macros->changes,
                         .guarded_text = macro->guarded_text};
}

void ebb_doubt_macro(ebb_macros *macros, ebb_macro *macro, ebb_token refusal) {
    ebb_token *kept = EBB_REGION_NEW(macros->region, ebb_token);
    *kept = refusal;
    macro->state = EBB_MACRO_DOUBTFUL;
    macro->doubt = kept;
}

ebb_macro *ebb_define_macro(ebb_macros *macros, ebb_span definition) {
    ebb_macro *macro = ebb_macro_named(macros, definition.first->text);
    ebb_token *token = definition.first + 1;
    ebb_token_list parameters = {0};
    ebb_set_macro_state(macros, macro, EBB_MACRO_DEFINED);
    macro->is_function =
        token < definition.end && ebb_token_is(token, "(") && !token->follows_space;
    for (; macro->is_function && token < definition.end && !ebb_token_is(token - 1, ")"); token++) {
        macro->is_variadic |= ebb_token_is(token, "...");
        if (token->kind == EBB_TOKEN_NAME)
            ebb_list_add(macros->region, &parameters, *token);
        else if (ebb_token_is(token, "...") && token[-1].kind != EBB_TOKEN_NAME)
            ebb_list_add(macros->region, &parameters,
                         (ebb_token){.text = ebb_word_of("__VA_ARGS__")});
    }
    macro->parameters = parameters.span;
    macro->body = (ebb_span){token, definition.end};
    return macro;
}

/* Tokens that are yet to be read: the given ones, or the replacement of a macro above those. */
typedef struct frame {
    struct frame *below;
    ebb_span rest;
    ebb_macro *macro;
} frame;

typedef struct {
    ebb_macros *macros;
    ebb_region *region;
    frame *top;
    bool is_condition;
    int depth;
} expansion;

typedef struct {
    ebb_token_list given;
    ebb_token_list expanded;
    bool is_expanded;
} argument;

typedef struct {
    ebb_token name;
    const ebb_macro *macro;
    argument *arguments;
} call;

static void expand(expansion outer, ebb_span tokens, ebb_token_list *expanded);

/* NULL at the end. */
static const ebb_token *peek(expansion *in) {
    for (; ebb_span_length(in->top->rest) == 0; in->top = in->top->below) {
        if (!in->top->below)
            return NULL;
        in->top->macro->is_expanding = false;
    }
    return in->top->rest.first;
}

static ebb_macro *macro_of(const expansion *in, const ebb_token *token) {
    const bool may_be_macro = token->kind == EBB_TOKEN_NAME && !token->is_spent;
    return may_be_macro ? ebb_names_find(&in->macros->table, token->text) : NULL;
}

/* Takes the token that peek gave. */
static ebb_token take(expansion *in) {
    ebb_token token = *in->top->rest.first++;
    const ebb_macro *macro = macro_of(in, &token);
    token.is_spent |= macro && macro->is_expanding;
    return token;
}

static bool next_is(expansion *in, const char *text) {
    return peek(in) && ebb_token_is(peek(in), text);
}

/* Gives whether the call is whole, and has no more arguments than the macro takes. */
static bool take_arguments(expansion *in, call *made) {
    const ptrdiff_t count = ebb_span_length(made->macro->parameters);
    argument *current = ebb_region_take(in->region, (size_t)(count + 1) * sizeof *current);
    made->arguments = current;
    take(in);
    for (int depth = 0; peek(in);) {
        const ebb_token token = take(in);
        const bool is_last = current - made->arguments >= count - 1;
        depth += ebb_token_is(&token, "(") - ebb_token_is(&token, ")");
        if (depth < 0)
            return true;
        if (depth > 0 || !ebb_token_is(&token, ",") || (is_last && made->macro->is_variadic))
            ebb_list_add(in->region, &current->given, token);
        else if (is_last)
            return false;
        else
            current++;
    }
    return false;
}

static argument *argument_for(const call *made, const ebb_token *name) {
    EBB_EACH_TOKEN (parameter, made->macro->parameters)
        if (name->kind == EBB_TOKEN_NAME && ebb_words_are_equal(parameter->text, name->text))
            return &made->arguments[parameter - made->macro->parameters.first];
    return NULL;
}

static argument *variable_arguments(const call *made) {
    const ebb_macro *macro = made->macro;
    return macro->is_variadic ? &made->arguments[ebb_span_length(macro->parameters) - 1] : NULL;
}

static ebb_span expanded_argument(const expansion *in, argument *wanted) {
    if (!wanted->is_expanded)
        expand(*in, wanted->given.span, &wanted->expanded);
    wanted->is_expanded = true;
    return wanted->expanded.span;
}

/* A token that stands where another did. */
static ebb_token made_at(const ebb_token *place, ebb_token_kind kind, const char *text) {
    return (ebb_token){ebb_word_of(text), place->visit, .line = place->line, .kind = (uint8_t)kind,
                       .follows_space = place->follows_space};
}

static ebb_token quoted(ebb_region *region, const ebb_token *place, ebb_span tokens) {
    EBB_EACH_TOKEN (token, tokens)
        if (token->kind == EBB_TOKEN_REFUSAL)
            return *token;
    return made_at(place, EBB_TOKEN_STRING,
                   ebb_region_format(region, "\"%s\"", ebb_spell(region, tokens, true)));
}

static ebb_token pasted(ebb_region *region, ebb_token left, const ebb_token *right) {
    if (left.kind == EBB_TOKEN_REFUSAL || right->kind == EBB_TOKEN_REFUSAL)
        return left.kind == EBB_TOKEN_REFUSAL ? left : *right;
    const char *text =
        ebb_region_format(region, "%.*s%.*s", EBB_SPELLING(&left), EBB_SPELLING(right));
    if (!ebb_scan_one(text, &left))
        return ebb_refusal(region, &left, "## makes %s, which is not one token", text);
    left.is_spent = false;
    left.is_counted = left.kind == EBB_TOKEN_NUMBER && (left.is_counted || right->is_counted);
    return left;
}

static ebb_token *closing_parenthesis(ebb_token *token, const ebb_token *end) {
    for (int depth = 0; token + 1 < end; token++)
        if ((depth += ebb_token_is(token, "(") - ebb_token_is(token, ")")) == 0)
            break;
    return token;
}

static void substitute(const expansion *in, const call *made, ebb_span body,
                       ebb_token_list *result);

/* Takes one operand from the start of a macro's body, and gives what it stands for. */
static ebb_span take_operand(const expansion *in, const call *made, ebb_span *body,
                             bool is_pasted) {
    ebb_token *token = body->first++;
    const bool has_next = body->first < body->end;
    argument *named = argument_for(made, token);
    ebb_token_list operand = {0};
    if (named && (is_pasted || (has_next && ebb_token_is(body->first, "##"))))
        return named->given.span;
    if (named)
        return expanded_argument(in, named);
    if (ebb_token_is(token, "#") && has_next && argument_for(made, body->first)) {
        const ebb_span given = argument_for(made, body->first++)->given.span;
        ebb_list_add(in->region, &operand, quoted(in->region, &made->name, given));
    } else if (ebb_token_is(token, "__VA_OPT__") && has_next && made->macro->is_variadic) {
        body->first = closing_parenthesis(token + 1, body->end) + 1;
        if (ebb_span_length(expanded_argument(in, variable_arguments(made))) > 0)
            substitute(in, made, (ebb_span){token + 2, body->first - 1}, &operand);
    } else {
        return (ebb_span){token, token + 1};
    }
    return operand.span;
}

static void substitute(const expansion *in, const call *made, ebb_span body,
                       ebb_token_list *result) {
    bool has_left = false; /* The operand before a ## gave some token. */
    while (body.first < body.end) {
        const bool pastes = ebb_token_is(body.first, "##") && ebb_span_length(body) > 1;
        body.first += pastes;
        const ebb_token *source = body.first;
        ebb_span operand = take_operand(in, made, &body, pastes);
        const bool is_empty = ebb_span_length(operand) == 0;
        /* In GNU C, `, ## __VA_ARGS__` pastes nothing, and drops the comma if nothing follows. */
        const bool follows_comma = pastes && has_left && ebb_token_is(source - 2, ",") &&
                                   variable_arguments(made) &&
                                   argument_for(made, source) == variable_arguments(made);
        if (follows_comma && is_empty)
            result->span.end--;
        else if (pastes && has_left && !is_empty && !follows_comma)
            result->span.end[-1] = pasted(in->region, result->span.end[-1], operand.first++);
        else if (!is_empty)
            operand.first->follows_space = source->follows_space;
        ebb_list_add_all(in->region, result, operand);
        if (operand.first == source) {
            result->span.end[-1].visit = made->name.visit;
            result->span.end[-1].line = made->name.line;
        }
        has_left = !is_empty || (pastes && has_left && !follows_comma);
    }
}

static void replace(expansion *in, ebb_token name, ebb_macro *macro, ebb_token_list *expanded) {
    call made = {name, macro, NULL};
    ebb_token_list replacement = {0};
    if (macro->is_function && !take_arguments(in, &made)) {
        ebb_list_add(in->region, expanded,
                     ebb_refusal(in->region, &name,
                                 "the arguments of %.*s do not match its definition",
                                 EBB_SPELLING(&name)));
        return;
    }
    substitute(in, &made, macro->body, &replacement);
    if (ebb_span_length(replacement.span) > 0)
        replacement.span.first->follows_space = name.follows_space;
    frame *above = EBB_REGION_NEW(in->region, frame);
    *above = (frame){in->top, replacement.span, macro};
    macro->is_expanding = true;
    in->top = above;
}

/* Expands the macros that tell a place. */
static ebb_token unless_built_in(const expansion *in, ebb_token token) {
    if (ebb_token_is(&token, "__FILE__")) {
        ebb_token path = made_at(&token, EBB_TOKEN_STRING, token.visit->path);
        return quoted(in->region, &token, (ebb_span){&path, &path + 1});
    }
    const bool is_counted = ebb_token_is(&token, "__COUNTER__");
    if (!is_counted && !ebb_token_is(&token, "__LINE__"))
        return token;
    const int number = is_counted ? in->macros->counter++ : token.line;
    token = made_at(&token, EBB_TOKEN_NUMBER, ebb_region_format(in->region, "%d", number));
    token.is_counted = is_counted;
    return token;
}

static void copy_operand_of_defined(expansion *in, ebb_token_list *expanded) {
    if (next_is(in, "("))
        ebb_list_add(in->region, expanded, take(in));
    if (peek(in))
        ebb_list_add(in->region, expanded, take(in));
}

static void expand(expansion outer, ebb_span tokens, ebb_token_list *expanded) {
    frame given = {.rest = tokens};
    expansion in = {outer.macros, outer.region, &given, outer.is_condition, outer.depth + 1};
    if (in.depth > MOST_NESTED_CALLS)
        ebb_region_give_up(in.region,
                           ebb_fail(EBB_ERROR_UNSUPPORTED, "calls of its macros nest over %d deep",
                                    MOST_NESTED_CALLS));
    while (peek(&in)) {
        ebb_token token = take(&in);
        ebb_macro *macro = macro_of(&in, &token);
        const ebb_macro_state state = macro ? macro->state : EBB_MACRO_UNKNOWN;
        if (state == EBB_MACRO_DEFINED && (!macro->is_function || next_is(&in, "("))) {
            replace(&in, token, macro, expanded);
            continue;
        }
        if (state == EBB_MACRO_DOUBTFUL && !in.is_condition) {
            token.kind = EBB_TOKEN_REFUSAL;
            token.text = macro->doubt->text;
        }
        ebb_list_add(in.region, expanded, unless_built_in(&in, token));
        if (in.is_condition && ebb_token_is(&token, "defined"))
            copy_operand_of_defined(&in, expanded);
    }
}

void ebb_expand(ebb_macros *macros, ebb_span tokens, bool is_condition, ebb_token_list *expanded) {
    expand((expansion){macros, macros->region, .is_condition = is_condition}, tokens, expanded);
}
