#include "text/enums.h"

#include "text/declarations.h"
#include "text/scan.h"

typedef struct {
    const ebb_code *code;
    ebb_token_list done;
    ebb_token_list declaration; /* The one in hand, as far as it has been read. */
    ebb_name_table tags;        /* Of the enums that have been replaced. */
    int count;
} rewriting;

static void add_text(rewriting *in, ebb_token_list *list, const ebb_token *place,
                     const char *text) {
    const ebb_span tokens = ebb_scan_text(in->code->region, text);
    EBB_EACH_TOKEN (token, tokens) {
        token->visit = place->visit;
        token->line = place->line;
        token->follows_space = true;
        ebb_list_add(in->code->region, list, *token);
    }
}

/* Adds a condition that holds if it does for every value, which stands between two texts. */
static void add_test_of_all(rewriting *in, const ebb_token *open, const char *before,
                            const char *after) {
    add_text(in, &in->done, open, "(1");
    for (ebb_span rest = ebb_inside(open); rest.first < rest.end;) {
        const ebb_token *name = ebb_take_to_comma(&rest).first;
        if (name->kind == EBB_TOKEN_NAME)
            add_text(in, &in->done, open,
                     ebb_region_format(in->code->region, "&& %s(int64_t)%.*s%s", before,
                                       EBB_SPELLING(name), after));
    }
    add_text(in, &in->done, open, ")");
}

/* The two languages agree on the values' own types only if all are ints, or all need an
 * unsigned. */
static void add_check_of_values(rewriting *in, const ebb_token *open) {
    add_text(
        in, &in->done, open,
        ebb_region_format(in->code->region,
                          "; typedef char "
                          "ebb_enum_values_must_all_fit_an_int_so_define_larger_ones_as_macros_%d[",
                          in->count++));
    add_test_of_all(in, open, "(", " + 2147483648) >> 32 == 0");
    add_text(in, &in->done, open, "||");
    add_test_of_all(in, open, "", " >> 31 == 1");
    add_text(in, &in->done, open, "? 1 : -1];");
}

/* C makes it unsigned if no value is negative, and C++ only if its values are too large for an
 * int. */
static void add_integer_type(rewriting *in, const char *tag, const ebb_token *open) {
    add_text(in, &in->done, open, "typedef EBB_INTERNAL_ENUM_TYPE(");
    add_test_of_all(in, open, "", in->code->host.is_cpp ? " >> 31 == 1" : " >= 0");
    add_text(in, &in->done, open, ebb_region_format(in->code->region, ") ebb_enum_%s;", tag));
}

static void end_declaration(rewriting *in) {
    ebb_list_add_all(in->code->region, &in->done, in->declaration.span);
    in->declaration = (ebb_token_list){0};
}

static void add_use(rewriting *in, const ebb_token *place, ebb_word tag) {
    add_text(in, &in->declaration, place,
             ebb_region_format(in->code->region, "ebb_enum_%.*s", tag.length, tag.start));
}

/* These give the last token that they use. */

static ebb_token *replace_definition(rewriting *in, ebb_token *word, ebb_token *open) {
    ebb_region *region = in->code->region;
    ebb_token *next = ebb_step_over(open);
    const char *tag = open > word + 1 ? ebb_region_format(region, "%.*s", EBB_SPELLING(word + 1))
                                      : ebb_region_format(region, "ebb_unnamed_%d", in->count++);
    add_text(in, &in->done, word, ebb_region_format(region, "enum %s", tag));
    ebb_list_add_all(region, &in->done, (ebb_span){open, next});
    add_check_of_values(in, open);
    add_integer_type(in, tag, open);
    ebb_names_add(region, &in->tags, ebb_word_of(tag), 0);
    if (!ebb_token_is(next, ";"))
        add_use(in, next, ebb_word_of(tag));
    return next - 1;
}

static ebb_token *rewrite(rewriting *in, ebb_token *token) {
    const bool is_enum = ebb_token_is(token, "enum");
    const bool has_tag = token[1].kind == EBB_TOKEN_NAME;
    ebb_token *open = token + 1 + has_tag;
    if (is_enum && ebb_token_is(open, "{") && !ebb_token_is(ebb_step_over(open), "__attribute__"))
        return replace_definition(in, token, open);
    if (is_enum && has_tag && ebb_names_find(&in->tags, token[1].text)) {
        add_use(in, token, token[1].text);
        return token + 1;
    }
    ebb_list_add(in->code->region, &in->declaration, *token);
    return token;
}

void ebb_replace_enums(ebb_code *code) {
    rewriting in = {.code = code};
    const ebb_token *end_of_struct = NULL; /* Of the outermost that is open. */
    EBB_EACH_TOKEN (token, code->tokens) {
        if (ebb_opens_struct(token) && !end_of_struct)
            end_of_struct = ebb_partner(token);
        const bool ends = ebb_token_is_among(token, "; { }") && !end_of_struct;
        end_of_struct = token == end_of_struct ? NULL : end_of_struct;
        token = rewrite(&in, token);
        if (ends)
            end_declaration(&in);
    }
    end_declaration(&in);
    code->tokens = in.done.span;
    ebb_pair_brackets(code->tokens);
}

static bool tells_of_enum(const ebb_code *code, const ebb_token *token) {
    return ebb_token_is_among(token, "enum ebb_enum_*") ||
           ebb_names_find(&code->enum_names, token->text);
}

static void note_each_of(ebb_code *code, ebb_span list) {
    while (list.first < list.end) {
        const ebb_token *name = ebb_read_declarator(ebb_take_to_comma(&list)).name;
        if (name)
            ebb_names_add(code->region, &code->enum_names, name->text, 0);
    }
}

void ebb_note_enum_names(ebb_code *code) {
    EBB_EACH_TOKEN (token, code->tokens) {
        if (!tells_of_enum(code, token))
            continue;
        if (token[1].kind == EBB_TOKEN_NAME)
            ebb_names_add(code->region, &code->enum_names, token[1].text, 0);
        if (ebb_token_is(token + 1, "{")) {
            note_each_of(code, ebb_inside(token + 1));
            note_each_of(code, ebb_statement_from(ebb_step_over(token + 1)));
        }
    }
}

bool ebb_may_be_enum(const ebb_code *code, ebb_span expression) {
    expression = ebb_without_parentheses(expression);
    if (ebb_find_outside_brackets(expression, "+ - * / % & | ^ ~ ! << >>") &&
        !ebb_find_outside_brackets(expression, "?"))
        return false;
    if (ebb_token_is(expression.first, "(") &&
        !ebb_token_is_among(ebb_step_over(expression.first), "? . ["))
        expression = ebb_inside(expression.first); /* A cast. */
    for (ebb_token *token = expression.first; token < expression.end; token = ebb_step_over(token))
        if (tells_of_enum(code, token) ||
            (ebb_token_is(token, "(") && !ebb_token_is_plain_name(token - 1) &&
             ebb_may_be_enum(code, ebb_inside(token))))
            return true;
    return false;
}
