#include "text/accesses.h"

#include "program/program.h"
#include "text/declarations.h"
#include "text/scan.h"

#include <string.h>

/* A helper is searched again for each call, so calls that fan out could take very long. */
#define MOST_HELPERS_SEARCHED 1000

#define INDEX_TYPE_WORDS \
    "const int long signed unsigned int32_t uint32_t int64_t uint64_t size_t ptrdiff_t"

typedef struct {
    const ebb_uses *uses;
    int rank;
    int helpers_left;
    ebb_access found;
} search;

/* What the array and the point's indices are called in one function. */
typedef struct {
    ebb_span body;
    const ebb_token *variable;
    ebb_span members;            /* Such as `.where.columns`, if the variable is a struct. */
    const ebb_token *indices[3]; /* NULL for one that the function does not have. */
} names;

static bool is_name(const ebb_token *token, const ebb_token *name) {
    return name && ebb_words_are_equal(token->text, name->text) &&
           !ebb_token_is_among(token - 1, ". ->");
}

static bool is_octal(const ebb_token *number) {
    return number->text.length > 1 && number->text.start[0] == '0';
}

/* Whether the expression is that index, as in `i` or `i + 1`. */
static bool read_offset(ebb_span expression, const ebb_token *index, int *offset) {
    expression = ebb_without_parentheses(expression);
    const ebb_span first =
        ebb_without_parentheses((ebb_span){expression.first, ebb_step_over(expression.first)});
    const ebb_token *sign = ebb_step_over(expression.first);
    *offset = 0;
    if (ebb_span_length(first) != 1 || !is_name(first.first, index))
        return false;
    if (sign == expression.end)
        return true;
    if (sign + 2 != expression.end || !ebb_token_is_among(sign, "+ -") || is_octal(sign + 1) ||
        !ebb_word_count(sign[1].text, offset))
        return false;
    *offset *= ebb_token_is(sign, "-") ? -1 : 1;
    return true;
}

static bool is_in_atomic(ebb_token *at) {
    const ebb_span element = ebb_with_parentheses((ebb_span){at, ebb_step_over(at + 1)});
    return ebb_token_is_among(element.first - 2, "ebb_atomic_*");
}

static void note_element(search *state, const names *in, ebb_token *at) {
    ebb_access *found = &state->found;
    ebb_pattern pattern = {{0}, {0}};
    for (int index = 0; index < state->rank; index++) {
        ebb_span rest = ebb_inside(at + 1);
        bool stands = false;
        ebb_take_to_comma(&rest);
        for (pattern.axes[index] = -1; !stands && rest.first < rest.end; pattern.axes[index]++)
            stands =
                read_offset(ebb_take_to_comma(&rest), in->indices[index], &pattern.offsets[index]);
        pattern.axes[index] = stands ? pattern.axes[index] : -1;
        found->is_scattered |= !stands;
        found->subscripts += stands && in->body.first == state->uses->outline->kernel->body.first;
    }
    found->is_scattered |= found->is_used && memcmp(&pattern, &found->pattern, sizeof pattern) != 0;
    found->is_scattered |= ebb_takes_address(state->uses, (ebb_span){at, ebb_step_over(at + 1)});
    found->is_written |= ebb_writes_element(state->uses, at) || is_in_atomic(at);
    found->is_used = true;
    found->pattern = pattern;
}

static void search_function(search *state, names in);

static const ebb_token *name_of_parameter_for(const search *state, ebb_span argument) {
    const ebb_span parameter = ebb_parameter_for(state->uses->outline, argument);
    return parameter.first ? ebb_read_declarator(parameter).name : NULL;
}

/* NULL if the parameter's type could change an index, as uint8_t or float would. */
static const ebb_token *name_of_index_for(const search *state, ebb_span argument) {
    const ebb_token *name = name_of_parameter_for(state, argument);
    const ebb_token *word = ebb_parameter_for(state->uses->outline, argument).first;
    while (name && word < name && ebb_token_is_among(word, INDEX_TYPE_WORDS))
        word++;
    return word == name ? name : NULL;
}

/* Gives whether the expression is an argument of a helper that could be searched. */
static bool search_helper(search *state, const names *in, ebb_span argument, ebb_span members) {
    const ebb_token *open = ebb_bracket_around(argument.first);
    names inside = {.variable = name_of_parameter_for(state, argument), .members = members};
    if (!inside.variable || !ebb_token_is_among(argument.end, ", )") || state->helpers_left-- <= 0)
        return false;
    inside.body = ebb_helper_called_at(state->uses->outline, open - 1)->body;
    for (ebb_span rest = ebb_inside(open); rest.first < rest.end;) {
        const ebb_span given = ebb_take_to_comma(&rest);
        for (int index = 0, offset; index < state->rank; index++)
            if (read_offset(given, in->indices[index], &offset) && offset == 0)
                inside.indices[index] = name_of_index_for(state, given);
    }
    search_function(state, inside);
    return true;
}

static void note_mention(search *state, const names *in, ebb_token *variable) {
    ebb_span named = ebb_with_parentheses((ebb_span){variable, variable + 1});
    ebb_span members = in->members;
    for (; ebb_token_is(named.end, "."); members.first += 2) {
        if (members.first == members.end ||
            !ebb_words_are_equal(named.end[1].text, members.first[1].text))
            return; /* Another field, or the array's dims or strides. */
        named = ebb_with_parentheses((ebb_span){named.first, named.end + 2});
    }
    if (ebb_token_is(named.first - 2, "ebb_at") && ebb_token_is(named.first - 1, "("))
        note_element(state, in, named.first - 2);
    else if (!ebb_token_is(named.first - 2, "void") && !search_helper(state, in, named, members))
        state->found =
            (ebb_access){true, true, true, state->found.pattern, state->found.subscripts};
}

/* An index that is assigned to, or declared again, is no longer the point's. */
static void search_function(search *state, names in) {
    EBB_EACH_TOKEN (token, in.body)
        for (int index = 0; index < state->rank; index++)
            if (is_name(token, in.indices[index]) &&
                ebb_may_change(state->uses, (ebb_span){token, token + 1}, 0, false))
                in.indices[index] = NULL;
    EBB_EACH_TOKEN (token, in.body)
        if (is_name(token, in.variable))
            note_mention(state, &in, token);
}

/* A group's items are not told apart by its indices, so all that it reaches is scattered. */
void ebb_find_access(const ebb_uses *uses, const ebb_leaf *array, ebb_access *access) {
    const ebb_code *code = &uses->outline->code;
    const ebb_part *kernel = uses->outline->kernel;
    const ebb_span path = ebb_scan_text(code->region, ebb_leaf_path(array).chars);
    search state = {uses, code->kernel->rank, MOST_HELPERS_SEARCHED, *access};
    names in = {kernel->body, path.first, .members = {path.first + 1, path.end}};
    ebb_span indices = ebb_inside(kernel->parameters.first + 2);
    for (int index = 0; index < state.rank && !ebb_group_of(code->kernel); index++)
        in.indices[index] = ebb_take_to_comma(&indices).first;
    search_function(&state, in);
    *access = state.found;
    access->is_written &= !array->read_only;
}

bool ebb_ignores_strides(const ebb_uses *uses) {
    EBB_EACH_PART (part, uses->outline)
        EBB_EACH_TOKEN (token, part->body)
            if (ebb_token_is(token, "strides"))
                return false;
    return true;
}

bool ebb_indices_only_choose_elements(const ebb_uses *uses, const ebb_access *accesses,
                                      size_t count) {
    const ebb_part *kernel = uses->outline->kernel;
    int other_mentions = 0;
    for (ebb_span indices = ebb_inside(kernel->parameters.first + 2);
         indices.first < indices.end;) {
        const ebb_token *index = ebb_take_to_comma(&indices).first;
        EBB_EACH_TOKEN (token, kernel->body)
            other_mentions += is_name(token, index);
    }
    for (size_t i = 0; i < count; i++)
        other_mentions -= accesses[i].is_scattered ? 0 : accesses[i].subscripts;
    return other_mentions == 0;
}

bool ebb_writes_only_at_end(const ebb_uses *uses) {
    const ebb_span body = uses->outline->kernel->body;
    ebb_token *last_statement = body.first;
    for (ebb_token *token = body.first; token + 1 < body.end; token = ebb_step_over(token))
        if (ebb_token_is(token, ";") ||
            (ebb_token_is(token, "{") && ebb_token_is(ebb_step_over(token), "ebb_at")))
            last_statement = ebb_step_over(token);
    EBB_EACH_PART (part, uses->outline)
        EBB_EACH_TOKEN (token, part->body)
            if (token != last_statement && ebb_writes_element(uses, token))
                return false;
    return ebb_token_is(last_statement, "ebb_at");
}
