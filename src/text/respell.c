#include "text/respell.h"

#include "program/constants.h"
#include "text/calls.h"
#include "text/declarations.h"
#include "text/phases.h"

#include <limits.h>
#include <string.h>

#define SPECIFIERS "const volatile static register signed unsigned int long double EBB_LOCAL"

typedef struct {
    ebb_region *region;
    ebb_host_language host;
    const ebb_dialect *dialect;
} respelling;

/* Whether a word stands further along among the same type's specifiers, in any order. */
static bool has_specifier(const ebb_token *token, int direction, const char *words) {
    for (token += direction; ebb_token_is_among(token, SPECIFIERS); token += direction)
        if (ebb_token_is_among(token, words))
            return true;
    return false;
}

static bool has_specifier_around(const ebb_token *token, const char *words) {
    return has_specifier(token, -1, words) || has_specifier(token, 1, words);
}

static bool has_other_char(const respelling *in) {
    const bool is_unsigned_there = in->dialect->has_hosts_char && CHAR_MIN == 0;
    return in->host.has_unsigned_char != is_unsigned_there;
}

static const char *hosts_char(const respelling *in) {
    return !has_other_char(in)          ? "char"
           : in->host.has_unsigned_char ? "unsigned char"
                                        : "signed char";
}

/* Such an operator gives an int in C. In C++ it gives a bool, or keeps a narrow type. */
static bool measures_truth(const ebb_token *word) {
    ebb_span operand = ebb_token_is(word + 1, "(")
                           ? ebb_inside(word + 1)
                           : (ebb_span){(ebb_token *)word + 1, (ebb_token *)word + 2};
    return ebb_find_outside_brackets(ebb_without_parentheses(operand),
                                     "< > <= >= == != ! && || ? ,") != NULL;
}

/* `__FAST_MATH__`, say, which a device's compiler may have a value of its own for. */
static bool is_compilers_macro(const ebb_token *name) {
    const char *text = name->text.start;
    return ebb_token_is_among(name, "__clang*") ||
           (name->text.length > 2 && text[0] == '_' && text[1] == '_' && text[2] >= 'A' &&
            text[2] <= 'Z');
}

/* Gives the device an integer of the host's width. OpenCL's long long has 128 bits, and its long
 * has 64 even where the host's has 32. The arrays of `signed`, unlike those of `int`, are
 * int32_t's. */
static const char *hosts_long(const respelling *in, const ebb_token *word) {
    if (has_specifier(word, -1, "long"))
        return ebb_has_wide_long(in->dialect) ? "" : "long";
    if (sizeof(long) == 8 || has_specifier(word, 1, "long"))
        return "long";
    return has_specifier_around(word, "signed unsigned") ? "" : "signed";
}

static void respell_name(const respelling *in, ebb_token *name) {
    if (ebb_token_is(name, "long") && has_specifier_around(name, "double"))
        *name = ebb_refusal(in->region, name, "devices have no long double. Use double");
    else if (ebb_token_is(name, "long"))
        name->respelled = hosts_long(in, name);
    else if (ebb_token_is(name, "char") && !has_specifier_around(name, "signed unsigned"))
        name->respelled = hosts_char(in);
    else if (ebb_token_is(name, "auto") && !in->host.is_cpp)
        *name = ebb_refusal(in->region, name, "auto differs between C and C++. Name the type");
    else if (ebb_token_is(name, "_Bool"))
        name->respelled = "bool";
    else if (ebb_token_is_among(name, "_Static_assert static_assert"))
        name->respelled = in->dialect->is_cpp ? "static_assert" : "_Static_assert";
    else if (ebb_token_is_among(name, "sizeof __typeof__ __typeof typeof") &&
             in->host.is_cpp != in->dialect->is_cpp && measures_truth(name))
        *name = ebb_refusal(in->region, name, "this %.*s differs between C and C++. Name the type",
                            EBB_SPELLING(name));
    else if (is_compilers_macro(name))
        *name =
            ebb_refusal(in->region, name,
                        "only the host's compiler knows its %.*s. Add EBB_KERNEL_SETTING(%.*s);",
                        EBB_SPELLING(name), EBB_SPELLING(name));
    else if (ebb_token_is_among(name, in->dialect->own_words))
        name->respelled = ebb_region_format(in->region, "user_%.*s", EBB_SPELLING(name));
}

/* How many of a number's l's a device gets, so that the number has the host's width. */
static int count_kept_ls(const respelling *in, int given, bool is_floating) {
    if (given == 2)
        return ebb_has_wide_long(in->dialect) ? 1 : 2;
    return is_floating || sizeof(long) == 8 ? given : 0;
}

/* An l is no digit in any base, so it is a suffix. gcc's DBL_MAX is a long double that is cast to
 * double at once. */
static void respell_number(const respelling *in, ebb_token *number) {
    char *digits = ebb_region_take(in->region, (size_t)number->text.length + 1);
    char *end = digits;
    int ls = 0;
    for (const char *c = number->text.start; c < number->text.start + number->text.length; c++)
        if (*c == 'l' || *c == 'L')
            ls++;
        else if (*c != '\'')
            *end++ = *c;
    const bool is_floating = strpbrk(digits, strpbrk(digits, "xX") ? "pP" : ".eE") != NULL;
    for (int kept = count_kept_ls(in, ls, is_floating); kept > 0; kept--)
        *end++ = 'L';
    number->respelled = digits;
    if (number->is_counted)
        *number = ebb_refusal(in->region, number,
                              "a device cannot know the value of __COUNTER__. Use an enum");
    else if (is_floating && ls > 0 && ebb_token_is(number - 2, "double"))
        end[-1] = '\0';
    else if (is_floating && ls > 0)
        *number = ebb_refusal(in->region, number,
                              "devices have no long double. Leave out the L of %s", digits);
}

static bool has_trigraph(ebb_word text) {
    for (int i = 0; i + 2 < text.length; i++)
        if (text.start[i] == '?' && text.start[i + 1] == '?' &&
            strchr("=/'()!<>-", text.start[i + 2]))
            return true;
    return false;
}

static bool may_have_high_byte(ebb_word text) {
    for (int i = 0; i + 1 < text.length; i++)
        if ((unsigned char)text.start[i] > 127 ||
            (text.start[i] == '\\' && strchr("x23uU", text.start[++i])))
            return true;
    return false;
}

/* A character is an int in C, and a char in C++. */
static void respell_literal(const respelling *in, ebb_token *literal) {
    const bool is_character = literal->kind == EBB_TOKEN_CHARACTER;
    const bool has_several = literal->text.length > 3 && literal->text.start[1] != '\\';
    if (has_trigraph(literal->text))
        *literal = ebb_refusal(in->region, literal,
                               "only some compilers read trigraphs. Write ?\\? for ??");
    else if (is_character && !has_several)
        literal->respelled =
            ebb_region_format(in->region, "(%s(%s)%.*s)", in->host.is_cpp ? "" : "(int)",
                              hosts_char(in), EBB_SPELLING(literal));
    else if (has_other_char(in) && may_have_high_byte(literal->text))
        *literal = ebb_refusal(in->region, literal,
                               "char has another sign on this device. Use a table of uint8_t");
}

/* Whether this is the ( of "(type){", which C++ lacks. The same shape starts a function's body or a
 * block, but there a name stands before it. */
static bool starts_compound_literal(const ebb_token *token) {
    return ebb_token_is(token, "(") && ebb_token_is(ebb_step_over(token), "{") &&
           !ebb_token_is_plain_name(token - 1);
}

/* A variable that outlives a call must be a constant. Outside a function a device needs
 * EBB_CONSTANT for it, and inside one it may as well be made at each call. */
static void respell_lasting(const respelling *in, ebb_span declaration, bool is_in_function) {
    const ebb_token *name =
        ebb_read_declarator(ebb_take_to_comma(&(ebb_span){declaration.first, declaration.end}))
            .name;
    if (name &&
        (!ebb_declares_const(declaration) || ebb_find_outside_brackets(declaration, "extern"))) {
        *declaration.first = ebb_refusal(in->region, name,
                                         "a device would have its own copy of %.*s. Make it a "
                                         "`static const`, or pass it as an argument",
                                         EBB_SPELLING(name));
        return;
    }
    const char *replacement = is_in_function ? "const" : "EBB_CONSTANT";
    for (ebb_token *word = declaration.first; name && word < name && !ebb_token_is(word, "*");
         word = ebb_step_over(word)) {
        if (ebb_token_is_among(word, "static const constexpr inline EBB_CONSTANT")) {
            word->respelled = replacement;
            replacement = "";
        }
    }
}

static void respell_token(const respelling *in, ebb_token *token) {
    if (token->kind == EBB_TOKEN_NAME)
        respell_name(in, token);
    else if (token->kind == EBB_TOKEN_NUMBER)
        respell_number(in, token);
    else if (token->kind == EBB_TOKEN_STRING || token->kind == EBB_TOKEN_CHARACTER)
        respell_literal(in, token);
    else if (starts_compound_literal(token))
        token->respelled = " EBB_INTERNAL_LITERAL(";
}

void ebb_respell(const ebb_outline *outline, const ebb_device *device) {
    const respelling in = {outline->code.region, outline->code.host, device->backend->dialect};
    ebb_spare_barriers(outline);
    EBB_EACH_PART (part, outline) {
        if (part->kind == EBB_PART_VARIABLE)
            respell_lasting(&in, part->tokens, false);
        EBB_EACH_TOKEN (token, part->body)
            if (ebb_token_is_among(token - 1, "; { }") && ebb_starts_declaration(token) &&
                ebb_find_outside_brackets(ebb_statement_from(token), "static extern EBB_CONSTANT"))
                respell_lasting(&in, ebb_statement_from(token), true);
        EBB_EACH_TOKEN (token, part->tokens) {
            ebb_respell_call(outline, part, token, device);
            if (!token->respelled)
                respell_token(&in, token);
        }
    }
}
