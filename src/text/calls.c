#include "text/calls.h"

#include "program/constants.h"
#include "text/declarations.h"
#include "text/enums.h"

#include <stdio.h>
#include <string.h>

/* For floats, these give the same value whether they compute in float or in double. */
#define EXACT_MATHS "ceil copysign fabs floor fmax fmin fmod rint round sqrt trunc"
#define KERNELS_MATHS                                                                            \
    EXACT_MATHS " acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp2 expm1 " \
                "fma hypot ldexp log log10 log1p log2 pow sin sinh tan tanh"

/* The rest of <math.h> that some device has too. Even in a body, they are the host language's
 * own. */
#define OTHER_MATHS "exp10 fdim ilogb lgamma logb nearbyint nextafter remainder tgamma"

#define BOOL "bool _Bool"

bool ebb_names_maths(const ebb_token *name) {
    ebb_token shorter = *name;
    shorter.text.length -= name->text.start[name->text.length - 1] == 'f';
    return ebb_token_is_among(name, KERNELS_MATHS) || ebb_token_is_among(&shorter, KERNELS_MATHS);
}

/* Whether a call's value matters only by being 0 or not. */
static bool is_used_as_truth(const ebb_part *part, ebb_span call) {
    call = ebb_with_parentheses(call);
    const ebb_token *before = call.first - 1;
    const ebb_token *after = call.end;
    const bool is_cast = ebb_token_is(before, ")") && ebb_token_is_among(before - 1, BOOL);
    if (is_cast || ebb_token_is(before, "!"))
        return true;
    const bool meets_zero = ebb_token_is_among(after, "== !=") && ebb_token_is(after + 1, "0");
    if (meets_zero)
        return ebb_token_is_among(before, "&& || ( = , ? : return");
    const bool ends_operand = ebb_token_is_among(after, "&& || ? ) ; , :");
    if (!ends_operand)
        return false;
    if (ebb_token_is_among(before, "&& ||") || ebb_token_is_among(after, "&& || ?"))
        return ebb_token_is_among(before, "&& || ( = += -= , ? : return");
    if (ebb_token_is(before, "("))
        return ebb_token_is_among(before - 1, "if while");
    if (ebb_token_is(before, "="))
        return ebb_token_is_among(before - 2, BOOL);
    const ebb_span result_type = {part->tokens.first, part->parameters.first};
    return ebb_token_is(before, "return") && ebb_find_outside_brackets(result_type, BOOL);
}

/* Writes the call as `rule(function, arguments...)`. The rules are in the prelude. */
static void follow_rule(ebb_region *region, ebb_token *name, const char *rule) {
    const char *prefix = ebb_token_is_among(name, KERNELS_MATHS) ? "ebb_" : "";
    name->respelled = ebb_region_format(region, "%s(%s%.*s", rule, prefix, EBB_SPELLING(name));
    name[1].respelled = ",";
}

/* C++ computes in double where a float meets an integer, but may not where it meets an enum. */
static bool has_enum_argument(const ebb_code *code, const ebb_token *name) {
    for (ebb_span rest = ebb_inside(name + 1);
         rest.first < rest.end && !ebb_token_is(name, "ldexp");)
        if (ebb_may_be_enum(code, ebb_take_to_comma(&rest)))
            return true;
    return false;
}

static void respell_maths(const ebb_code *code, bool is_in_body, ebb_token *name, bool has_f64) {
    const bool is_kernels = ebb_token_is_among(name, KERNELS_MATHS);
    if (is_kernels && (is_in_body || (!has_f64 && ebb_token_is_among(name, EXACT_MATHS))))
        name->respelled = ebb_region_format(code->region, "ebb_%.*s", EBB_SPELLING(name));
    else if (code->host.is_cpp && has_enum_argument(code, name))
        *name = ebb_refusal(code->region, name,
                            "C++ gives an enum in %.*s a type that a device cannot tell. Cast it",
                            EBB_SPELLING(name));
    else if (name->visit->maths_keeps_float && ebb_token_is(name, "ldexp"))
        name->respelled = "ebb_ldexp";
    else if (name->visit->maths_keeps_float)
        follow_rule(code->region, name, "EBB_INTERNAL_INTEGERS_IN_DOUBLE");
    else if (has_f64)
        follow_rule(code->region, name, "EBB_INTERNAL_ALL_IN_DOUBLE");
    else
        *name =
            ebb_refusal(code->region, name,
                        "C computes this %.*s in double, and the device has no f64. Write %s%.*s%s",
                        EBB_SPELLING(name), is_kernels ? "ebb_" : "", EBB_SPELLING(name),
                        is_kernels ? "" : "f");
}

/* The length of the modifier, if the text starts with a conversion of an integer that has one for
 * a long, or for 64 bits. Else 0. */
static size_t modifier_length(const char *text) {
    const size_t length = strncmp(text, "ll", 2) == 0 ? 2 : *text && strchr("ljzt", *text);
    return length > 0 && text[length] && strchr("diouxX\"", text[length]) ? length : 0;
}

/* What a device's printf calls the integer that the host's calls by that modifier. */
static const char *devices_modifier(const char *modifier, size_t length, bool has_wide_long) {
    if (sizeof(long) == 4 && length == 1 && *modifier == 'l')
        return "";
    return has_wide_long ? "l" : "ll";
}

/* A conversion can go on in the next string, as in "%" PRId64. False if there is no string. */
static bool respell_format(ebb_region *region, ebb_span format, bool has_wide_long) {
    bool has_string = false;
    bool is_in_conversion = false;
    EBB_EACH_TOKEN (string, format) {
        if (string->kind != EBB_TOKEN_STRING || *string->text.start != '"') {
            is_in_conversion = false;
            continue;
        }
        has_string = true;
        char *out = ebb_region_take(region, 2 * (size_t)string->text.length);
        string->respelled = out;
        *out++ = '"';
        for (const char *c = string->text.start + 1;
             c < string->text.start + string->text.length - 1; c++) {
            const size_t modifier = is_in_conversion ? modifier_length(c) : 0;
            if (modifier)
                out += sprintf(out, "%s", devices_modifier(c, modifier, has_wide_long));
            else
                *out++ = *c;
            c += modifier > 1;
            is_in_conversion =
                is_in_conversion ? strchr("-+ #.*0123456789", *c) != NULL : *c == '%';
        }
        *out = '"';
    }
    return has_string;
}

static void respell_printing(ebb_region *region, ebb_token *name, bool has_wide_long) {
    ebb_span arguments = ebb_inside(name + 1);
    if (!respell_format(region, ebb_take_to_comma(&arguments), has_wide_long) &&
        has_wide_long != (sizeof(long) == 8))
        *name = ebb_refusal(region, name,
                            "the device's printf has a wider long than the host's, so its format "
                            "must be a literal. Write the string in the call, or use a macro");
}

void ebb_respell_call(const ebb_outline *outline, const ebb_part *part, ebb_token *name,
                      const ebb_device *device) {
    const ebb_code *code = &outline->code;
    const bool is_in_body = part->kind == EBB_PART_KERNEL && name >= part->body.first;
    const bool is_maths = ebb_token_is_among(name, KERNELS_MATHS " " OTHER_MATHS);
    if (is_maths && ebb_token_is(name - 1, "(") && ebb_token_is(name + 1, ")") &&
        ebb_token_is(name + 2, "("))
        *name = ebb_refusal(code->region, name,
                            "a device cannot call %.*s in parentheses. Leave them out",
                            EBB_SPELLING(name));
    if (name->kind != EBB_TOKEN_NAME || !ebb_token_is(name + 1, "(") ||
        ebb_helper_called_at(outline, name))
        return;
    if (is_maths)
        respell_maths(code, is_in_body, name, !device->facts.lack_of_f64);
    else if (ebb_token_is(name, "assert"))
        *name = ebb_refusal(code->region, name,
                            "devices have no assert. Put it under #ifndef EBB_ON_DEVICE");
    else if (ebb_token_is(name, "printf"))
        respell_printing(code->region, name, ebb_has_wide_long(device->backend->dialect));
    else if (ebb_token_is(name, "abs") && (is_in_body || code->host.is_cpp))
        name->respelled = "ebb_abs";
    else if (ebb_token_is_among(name, "signbit isinf") && !is_in_body && !code->host.is_cpp &&
             !is_used_as_truth(part, (ebb_span){name, ebb_step_over(name + 1)}))
        *name = ebb_refusal(
            code->region, name,
            "C's own %.*s gives any number but 0 for true. Write ebb_%.*s, which gives 1",
            EBB_SPELLING(name), EBB_SPELLING(name));
    else if (ebb_token_is_among(name, "signbit isinf"))
        name->respelled = ebb_region_format(code->region, "ebb_%.*s", EBB_SPELLING(name));
}
