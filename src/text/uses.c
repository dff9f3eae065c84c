#include "text/uses.h"

#include "text/declarations.h"

#define ASSIGNMENTS "= += -= /= %= &= |= ^= <<= >>= ++ -- *="

int ebb_indirections_of_type(const ebb_uses *uses, ebb_span declaration) {
    const ebb_span first = ebb_take_to_comma(&declaration);
    const ebb_token *name = ebb_read_declarator(first).name;
    for (const ebb_token *token = first.first; name && token < name; token = ebb_step_over(token)) {
        const int *named = ebb_names_find(&uses->typedef_indirections, token->text);
        if (named)
            return *named;
    }
    return 0;
}

/* Keeps the most that each name has. */
static void note_indirections(ebb_uses *uses, ebb_name_table *table, ebb_span declaration) {
    const int of_type = ebb_indirections_of_type(uses, declaration);
    while (declaration.first < declaration.end) {
        const ebb_declarator declared = ebb_read_declarator(ebb_take_to_comma(&declaration));
        const int indirections = of_type + declared.indirections;
        if (!declared.name || indirections == 0)
            continue;
        int *most =
            ebb_names_add(uses->outline->code.region, table, declared.name->text, sizeof *most);
        *most = indirections > *most ? indirections : *most;
    }
}

static void note_members(ebb_uses *uses, ebb_span members) {
    for (ebb_token *first = members.first; first < members.end;) {
        const ebb_span declaration = ebb_statement_from(first);
        note_indirections(uses, &uses->member_indirections, declaration);
        uses->has_pointer_member |=
            ebb_find_outside_brackets(declaration, "*") && !ebb_declares_const(declaration);
        first = declaration.end + 1;
    }
}

ebb_uses ebb_prepare_uses(const ebb_outline *outline) {
    ebb_uses uses = {.outline = outline};
    EBB_EACH_PART (part, outline) {
        EBB_EACH_TOKEN (token, part->tokens) {
            if (ebb_token_is(token, "typedef"))
                note_indirections(&uses, &uses.typedef_indirections, ebb_statement_from(token));
            else if (ebb_opens_struct(token))
                note_members(&uses, ebb_inside(token));
        }
    }
    return uses;
}

/* Whether an operand ends at the token, so that a `*` or a `&` after it has two operands. A `)` may
 * also close a cast or the head of a statement. */
static bool ends_operand(const ebb_token *token) {
    if (!ebb_token_is(token, ")"))
        return token->kind == EBB_TOKEN_PUNCTUATOR
                   ? ebb_token_is(token, "]")
                   : token->kind != EBB_TOKEN_NAME || ebb_token_is_plain_name(token);
    return !ebb_token_is(token - 1, "*") &&
           !ebb_token_is_among(ebb_partner(token) - 1, "if for while EBB_EACH_ITEM");
}

static bool has_prefix(ebb_span expression, const char *sign) {
    return ebb_token_is(expression.first - 1, sign) && !ends_operand(expression.first - 2);
}

static bool is_in_own_parentheses(ebb_span expression) {
    const ebb_token *open = expression.first - 1;
    return ebb_token_is(open, "(") && ebb_partner(open) == expression.end &&
           !ends_operand(open - 1);
}

/* Takes in one more index, member, star or pair of parentheses. Gives whether there was one. */
static bool widen(const ebb_uses *uses, ebb_span *expression, int *indirections) {
    if (ebb_token_is(expression->end, "[")) {
        expression->end = ebb_step_over(expression->end);
        --*indirections;
    } else if (ebb_token_is_among(expression->end, ". ->") &&
               expression->end[1].kind == EBB_TOKEN_NAME) {
        const int *most = ebb_names_find(&uses->member_indirections, expression->end[1].text);
        *indirections = most ? *most : 0;
        expression->end += 2;
    } else if (is_in_own_parentheses(*expression)) {
        *expression = (ebb_span){expression->first - 1, expression->end + 1};
    } else if (has_prefix(*expression, "*") && !ebb_token_is_among(expression->end, "++ --")) {
        expression->first--;
        --*indirections;
    } else {
        return false;
    }
    return true;
}

ebb_span ebb_parameter_for(const ebb_outline *outline, ebb_span expression) {
    const ebb_token *open = ebb_bracket_around(expression.first);
    const ebb_part *helper =
        ebb_token_is(open, "(") ? ebb_helper_called_at(outline, open - 1) : NULL;
    ebb_span arguments = helper ? ebb_inside(open) : (ebb_span){0};
    for (ebb_span parameters = helper ? helper->parameters : arguments;
         parameters.first < parameters.end;) {
        const ebb_span parameter = ebb_take_to_comma(&parameters);
        if (ebb_take_to_comma(&arguments).first == expression.first)
            return parameter;
    }
    return (ebb_span){0};
}

static bool goes_to_const(const ebb_outline *outline, ebb_span address) {
    if (!ebb_token_is(address.first - 1, "="))
        return ebb_token_is(address.first - 1, "sizeof") ||
               ebb_declares_const(ebb_parameter_for(outline, address));
    ebb_token *statement = address.first;
    while (statement[-1].kind != EBB_TOKEN_NONE && !ebb_token_is_among(statement - 1, "; { } ("))
        statement--;
    return ebb_declares_const((ebb_span){statement, address.first});
}

bool ebb_lends_address(const ebb_uses *uses, ebb_span expression, int indirections) {
    while (widen(uses, &expression, &indirections))
        continue;
    const bool has_ampersand = has_prefix(expression, "&");
    expression.first -= has_ampersand;
    return (has_ampersand || indirections > 0) && !goes_to_const(uses->outline, expression);
}

bool ebb_may_change(const ebb_uses *uses, ebb_span expression, int indirections, bool is_const) {
    while (widen(uses, &expression, &indirections))
        continue;
    return ebb_token_is_among(expression.end, ASSIGNMENTS) ||
           ebb_token_is_among(expression.first - 1, "++ --") ||
           (!is_const && ebb_lends_address(uses, expression, indirections));
}

bool ebb_writes_element(const ebb_uses *uses, ebb_token *token) {
    return ebb_token_is_among(token, "ebb_atomic_*") ||
           (ebb_token_is(token, "ebb_at") &&
            ebb_may_change(uses, (ebb_span){token, ebb_step_over(token + 1)}, 0, false));
}
