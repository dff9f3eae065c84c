#include "text/values.h"

#include <string.h>

static ebb_token without_prefix(ebb_token name, const char *prefix) {
    const int length = (int)strlen(prefix);
    if (name.text.length > length && strncmp(name.text.start, prefix, (size_t)length) == 0)
        name.text = (ebb_word){name.text.start + length, name.text.length - length};
    return name;
}

/* ebb_exp, from the name of the host's function for it. */
static ebb_token public_name(ebb_region *region, ebb_token name) {
    name = without_prefix(name, "ebb_internal_maths_");
    name.text = ebb_word_of(ebb_region_format(region, "ebb_%.*s", EBB_SPELLING(&name)));
    return name;
}

/* What follows `default:` in a _Generic that ends with that. Else it is empty. */
static ebb_span default_choice(ebb_token *open) {
    ebb_token *close = ebb_partner(open);
    for (ebb_token *token = open + 1; token < close; token = ebb_step_over(token))
        if (ebb_token_is(token, "default"))
            return (ebb_span){token + 2, close};
    return (ebb_span){close, close};
}

/* The plain `exp` asks first whether it is in a body, and ebb_exp does not. */
static bool asks_for_body(const ebb_token *open) {
    while (ebb_token_is_among(open, "( _Generic"))
        open++;
    return ebb_token_is(open, "ebb_internal_within");
}

static void restore(ebb_region *region, ebb_span value, ebb_token_list *restored) {
    EBB_EACH_TOKEN (token, value) {
        ebb_token restoration = *token;
        const ebb_span choice =
            ebb_token_is(token, "_Generic") ? default_choice(token + 1) : (ebb_span){0};
        if (ebb_span_length(choice) > 0 && asks_for_body(token + 1)) {
            restore(region, choice, restored);
            token = choice.end;
            continue;
        }
        if (ebb_span_length(choice) == 1) {
            restoration = public_name(region, *choice.first);
            token = choice.end;
        } else if (ebb_token_is(token, "::") && ebb_token_is(token + 1, "ebb_internal_maths")) {
            token += 3;
            restoration = public_name(region, *token);
        } else if (ebb_token_is(token, "__builtin_isinf_sign")) {
            restoration.text = ebb_word_of("isinf");
        } else if (ebb_token_is_among(token,
                                      "__builtin_isnan __builtin_isfinite __builtin_signbit")) {
            restoration = without_prefix(*token, "__builtin_");
        }
        ebb_list_add(region, restored, restoration);
    }
}

ebb_span ebb_restore_maths(ebb_region *region, ebb_span value) {
    ebb_token_list restored = {0};
    ebb_pair_brackets(value);
    restore(region, value, &restored);
    return restored.span;
}

/* A # in the macro has quoted the parameter's name once and for all. */
const char *ebb_doubt_value(const ebb_macro *macro) {
    EBB_EACH_TOKEN (token, macro->body) {
        if (ebb_token_is_among(token, "internal_data __builtin_tgmath __tg_*"))
            return "uses ebb_at, or the maths of <tgmath.h>, which a setting cannot carry. Pass it "
                   "elements, and "
                   "write ebb_exp and so on";
        EBB_EACH_TOKEN (parameter, macro->parameters) {
            if (ebb_token_is_among(token - 1, ". ->") &&
                ebb_words_are_equal(token->text, parameter->text))
                return "has a member with the name of a parameter. Declare it with other names for "
                       "its parameters";
            if (token->kind == EBB_TOKEN_STRING &&
                ebb_words_are_equal((ebb_word){token->text.start + 1, token->text.length - 2},
                                    parameter->text))
                return "makes a string of a parameter, which a setting cannot do. Define it in a "
                       "kernel file";
        }
    }
    return NULL;
}
