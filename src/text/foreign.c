#include "text/foreign.h"

#include "text/calls.h"
#include "text/declarations.h"

#define LANGUAGE_WORDS                                                                          \
    "if else for while do switch case default break continue return sizeof static struct enum " \
    "void volatile auto true false ptrdiff_t ebb_* EBB_* FLT_* DBL_* INFINITY NAN HUGE_VAL* "   \
    "M_PI M_PI_2 M_PI_4 M_1_PI M_2_PI M_2_SQRTPI M_E M_LOG2E M_LOG10E M_LN2 M_LN10 M_SQRT2 "    \
    "M_SQRT1_2 __attribute__ unused dims strides re im abs isnan isinf isfinite "               \
    "signbit " EBB_TYPE_WORDS

static void declare(const ebb_outline *outline, ebb_name_table *declared, const ebb_token *name) {
    if (name && name->kind == EBB_TOKEN_NAME)
        ebb_names_add(outline->code.region, declared, name->text, 1);
}

static void declare_locals(const ebb_outline *outline, ebb_name_table *declared, ebb_span body) {
    EBB_EACH_TOKEN (token, body) {
        const bool starts_statement =
            ebb_token_is_among(token - 1, "; { }") || ebb_token_is(token - 2, "for");
        if (starts_statement && ebb_starts_declaration(token))
            for (ebb_span rest = ebb_statement_from(token); rest.first < rest.end;)
                declare(outline, declared, ebb_read_declarator(ebb_take_to_comma(&rest)).name);
    }
}

/* What stands outside any body cannot speak of a point, so all its names count as declared. */
bool ebb_has_foreign_name(const ebb_outline *outline) {
    ebb_name_table declared = {0};
    EBB_EACH_PART (part, outline) {
        EBB_EACH_TOKEN (token, ((ebb_span){part->tokens.first,
                                           part->body.first ? part->body.first : part->tokens.end}))
            declare(outline, &declared, token);
        declare_locals(outline, &declared, part->body);
    }
    EBB_EACH_PART (part, outline)
        EBB_EACH_TOKEN (token, part->body)
            if (token->kind == EBB_TOKEN_NAME && !ebb_names_find(&declared, token->text) &&
                !ebb_token_is_among(token, LANGUAGE_WORDS) && !ebb_names_maths(token))
                return true;
    return false;
}
