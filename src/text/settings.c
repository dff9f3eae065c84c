#include "text/settings.h"

#include "text/scan.h"

#include <string.h>

static bool may_change(const ebb_token *line, const ebb_token *name) {
    return ebb_starts_directive(line, "include line") ||
           (ebb_starts_directive(line, "define undef") &&
            ebb_words_are_equal(line[2].text, name->text));
}

static ebb_token *start_of_line(ebb_token *token) {
    while (!token->starts_line)
        token--;
    return token;
}

/* Walks back over whole conditionals, as far as the start of the branch that holds the setting. */
static const ebb_token *earliest_line_for(ebb_span file, ebb_token *call) {
    const ebb_token *earliest = start_of_line(call);
    int depth = 0;
    for (ebb_token *line = start_of_line(call); line > file.first;) {
        line = start_of_line(line - 1);
        if (may_change(line, &call[2]) ||
            (depth == 0 && ebb_starts_directive(line, "if* elif* else")))
            break;
        depth += ebb_starts_directive(line, "endif") - ebb_starts_directive(line, "if*");
        earliest = depth == 0 ? line : earliest;
    }
    return earliest;
}

ebb_declared_setting *ebb_find_settings(ebb_region *region, ebb_span file) {
    ebb_declared_setting *first = NULL;
    ebb_declared_setting **end = &first;
    EBB_EACH_TOKEN (token, file) {
        if (!ebb_token_is(token, "EBB_KERNEL_SETTING") || !ebb_token_is(token + 1, "(") ||
            token[2].kind != EBB_TOKEN_NAME || ebb_token_is(start_of_line(token), "#"))
            continue;
        *end = EBB_REGION_NEW(region, ebb_declared_setting);
        **end = (ebb_declared_setting){NULL, token, earliest_line_for(file, token)};
        end = &(*end)->next;
    }
    return first;
}

/* In C, a call of exp was recorded as what <ebbpool/internal/maths.h> makes of it:
 * `_Generic(..., default: exp)(x)`. This puts the function's name back. */
static ebb_span with_names_of_maths(ebb_region *region, ebb_span value) {
    ebb_token_list restored = {0};
    ebb_pair_brackets(value);
    EBB_EACH_TOKEN (token, value) {
        ebb_token *close = ebb_partner(token + 1);
        if (ebb_token_is(token, "_Generic") && close > token + 4 &&
            ebb_token_is(close - 3, "default")) {
            const bool is_plain = ebb_token_is(token + 2, "ebb_internal_within") ||
                                  ebb_token_is(token + 4, "ebb_internal_within");
            token = close;
            *token = close[-1];
            token->text = ebb_word_of(
                ebb_region_format(region, "%s%.*s", is_plain ? "" : "ebb_", EBB_SPELLING(token)));
        }
        ebb_list_add(region, &restored, *token);
    }
    return restored.span;
}

static void adopt(ebb_macros *macros, ebb_word declared, ebb_word value) {
    const ebb_span definition =
        ebb_scan(macros->region, ebb_region_format(macros->region, "%.*s %.*s", declared.length,
                                                   declared.start, value.length, value.start));
    ebb_macro *macro = ebb_define_macro(macros, definition);
    macro->body = with_names_of_maths(macros->region, macro->body);
    if (ebb_words_are_equal(declared, value))
        ebb_set_macro_state(macros, macro, EBB_MACRO_UNDEFINED);
    macro->is_setting = true;
}

static ebb_word take_line(const char **text) {
    const ebb_word line = {*text, (int)strcspn(*text, "\n")};
    *text += line.length + 1;
    return line;
}

void ebb_adopt_macros(ebb_macros *macros, const ebb_internal_record *record) {
    for (const char *text = record->macros; *text;) {
        const ebb_word declared = take_line(&text);
        adopt(macros, declared, take_line(&text));
    }
}

static bool was_made_by(const ebb_record *record, const ebb_source_file *file,
                        const ebb_token *call, int shift) {
    const ebb_token *last = call;
    while (last[1].kind != EBB_TOKEN_NONE && !ebb_token_is(last, ";"))
        last++;
    const char *macros = record->host->macros;
    const int line = record->host->origin.line - shift;
    return !record->host->name && record->file == file && call->line <= line &&
           line <= last->line &&
           ebb_words_are_equal((ebb_word){macros, (int)strcspn(macros, "( \n")}, call[2].text);
}

/* A function-like macro is expanded only before a parenthesis, so its bare name is recorded as an
 * undefined one is. Its # operator would have quoted the parameter's name once and for all. */
static const char *doubt_value(const ebb_macro *macro, bool was_defined,
                               const ebb_source_file *file, const ebb_token *call) {
    bool is_called = false;
    EBB_EACH_TOKEN (token, file->tokens)
        is_called |= ebb_words_are_equal(token->text, call[2].text) && ebb_token_is(token + 1, "(");
    if (macro->state == EBB_MACRO_UNDEFINED && !ebb_token_is(&call[3], "(") &&
        (was_defined || is_called))
        return "seems to have parameters. Declare it with them, as in "
               "EBB_KERNEL_SETTING(SQUARE(x))";
    EBB_EACH_TOKEN (token, macro->body)
        EBB_EACH_TOKEN (parameter, macro->parameters)
            if (token->kind == EBB_TOKEN_STRING &&
                ebb_words_are_equal((ebb_word){token->text.start + 1, token->text.length - 2},
                                    parameter->text))
                return "makes a string of a parameter, which a setting cannot do. Define it in a "
                       "kernel file";
    return NULL;
}

const char *ebb_apply_setting(ebb_macros *macros, ebb_record_range root,
                              const ebb_source_file *file, const ebb_token *call, int shift) {
    ebb_record *next = NULL; /* The first of this root's that has not been matched with a pass. */
    const ebb_record *last = NULL; /* For a file that the host read elsewhere, or fewer times. */
    bool varies = false;
    for (ebb_record *record = root.set->records; record < root.set->end; record++) {
        if (!was_made_by(record, file, call, shift) || (last && record >= root.end))
            continue;
        varies |=
            last && last >= root.first && strcmp(last->host->macros, record->host->macros) != 0;
        last = record;
        if (!next && !record->is_matched && record >= root.first)
            next = record;
    }
    if (!last)
        return "is a setting where the host's compiler never read it. Move that line out of its "
               "conditional";

    ebb_macro *macro = ebb_macro_named(macros, call[2].text);
    const bool is_from_text =
        macro->state == EBB_MACRO_DEFINED && macro->root == macros->root && !macro->is_setting;
    if (varies && next) {
        next->is_matched = true;
        next->is_relied_on = !is_from_text;
    }
    if (varies && is_from_text)
        return NULL;
    const bool was_function = macro->is_function;
    ebb_adopt_macros(macros, (varies && next ? next : last)->host);
    return doubt_value(macro, was_function, file, call);
}

const ebb_record *ebb_find_unmatched_setting(ebb_record_range root) {
    for (const ebb_record *taken = root.first; taken < root.end; taken++)
        for (const ebb_record *later = taken; taken->is_relied_on && later < root.end; later++)
            if (!later->is_matched && !later->host->name && later->file == taken->file &&
                later->host->origin.line == taken->host->origin.line)
                return later;
    return NULL;
}
