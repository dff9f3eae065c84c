#include "text/settings.h"

#include "text/scan.h"
#include "text/values.h"

#include <string.h>

/* An #undef of any macro may change the value, since the setting may be made with it. */
static bool may_change(const ebb_token *line, const ebb_token *name) {
    return ebb_starts_directive(line, "include line undef") ||
           (ebb_starts_directive(line, "define") && ebb_words_are_equal(line[2].text, name->text));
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

static void adopt(ebb_macros *macros, ebb_word declared, ebb_word value) {
    const ebb_span definition = ebb_scan_text(
        macros->region, ebb_region_format(macros->region, "%.*s %.*s", declared.length,
                                          declared.start, value.length, value.start));
    ebb_macro *macro = ebb_define_macro(macros, definition);
    macro->body = ebb_restore_maths(macros->region, macro->body);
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

/* What the host recorded at one EBB_KERNEL_SETTING. */
typedef struct {
    const ebb_record *latest; /* In this root, or else in the nearest that has one. */
    bool varies;              /* Between the passes of this root. */
    ebb_record *unmatched;    /* The first of those that no pass of ours has been matched with. */
} history;

static history history_of(ebb_record_range root, const ebb_source_file *file, const ebb_token *call,
                          int shift) {
    history found = {0};
    for (ebb_record *record = root.set->records; record < root.set->end; record++) {
        if (!was_made_by(record, file, call, shift) || (found.latest && record >= root.end))
            continue;
        found.varies |= found.latest && found.latest >= root.first &&
                        strcmp(found.latest->host->macros, record->host->macros) != 0;
        found.latest = record;
        if (!found.unmatched && !record->is_matched && record >= root.first)
            found.unmatched = record;
    }
    return found;
}

/* A function-like macro is expanded only before a parenthesis, so its bare name is recorded as an
 * undefined one is. */
static bool is_called_anywhere(const ebb_file_set *set, const ebb_token *name) {
    EBB_EACH_FILE (file, set) {
        const ebb_span tokens = ebb_tokens_of(set, file);
        EBB_EACH_TOKEN (token, tokens)
            if (ebb_words_are_equal(token->text, name->text) && ebb_token_is(token + 1, "("))
                return true;
    }
    return false;
}

typedef struct ebb_applied_setting {
    struct ebb_applied_setting *earlier;
    ebb_macro *macro;
    const ebb_token *name;
} applied_setting;

/* Gives why the macro is doubtful, or NULL. Where the host had several values, the files' own
 * definition is the surest. Failing that, our passes are matched with the host's in order. */
static const char *take_value(ebb_macros *macros, ebb_macro *macro, history recorded) {
    if (!recorded.latest)
        return "is a setting where the host's compiler never read it. Move that line out of its "
               "conditional";
    const bool keeps_definition = recorded.varies && macro->state == EBB_MACRO_DEFINED &&
                                  macro->root == macros->root && !macro->is_setting;
    if (recorded.varies && recorded.unmatched) {
        recorded.latest = recorded.unmatched;
        recorded.unmatched->is_matched = true;
        recorded.unmatched->is_relied_on = !keeps_definition;
    }
    if (keeps_definition)
        return NULL;
    ebb_adopt_macros(macros, recorded.latest->host);
    return ebb_doubt_value(macro);
}

void ebb_apply_setting(ebb_macros *macros, ebb_record_range root, const ebb_source_file *file,
                       const ebb_token *call, const ebb_token *at) {
    const ebb_token *name = call + 2;
    ebb_macro *macro = ebb_macro_named(macros, name->text);
    const char *fault =
        take_value(macros, macro, history_of(root, file, call, at->line - call->line));
    if (macro->state == EBB_MACRO_UNDEFINED && !ebb_token_is(name + 1, "(") &&
        is_called_anywhere(root.set, name))
        fault =
            "seems to have parameters. Declare it with them, as in EBB_KERNEL_SETTING(SQUARE(x))";
    if (fault)
        ebb_doubt_macro(macros, macro,
                        ebb_refusal(macros->region, at, "%.*s %s", EBB_SPELLING(name), fault));
    applied_setting *added = EBB_REGION_NEW(macros->region, applied_setting);
    *added = (applied_setting){macros->settings, macro, name};
    macros->settings = added;
}

void ebb_date_setting(ebb_macros *macros, const ebb_token *call) {
    ebb_macro_named(macros, call[2].text)->change = ++macros->changes;
}

static bool holds_run(ebb_span tokens, ebb_span run) {
    for (const ebb_token *start = tokens.first; tokens.end - start >= ebb_span_length(run);
         start++) {
        ptrdiff_t same = 0;
        while (same < ebb_span_length(run) &&
               ebb_words_are_equal(start[same].text, run.first[same].text))
            same++;
        if (same == ebb_span_length(run))
            return true;
    }
    return false;
}

/* What a call of a function-like macro left cannot be recognised, but it is more than one token. */
static bool may_be_made_with(ebb_macros *macros, const ebb_macro *setting, const ebb_token *name) {
    const ebb_macro *part = ebb_macro_named(macros, name->text);
    if (part->state != EBB_MACRO_DEFINED || setting->state != EBB_MACRO_DEFINED ||
        !setting->is_setting || part->change >= setting->change)
        return false;
    if (part->is_function)
        return ebb_span_length(setting->body) > 1;
    ebb_token use = *name;
    ebb_token_list value = {0};
    ebb_expand(macros, (ebb_span){&use, &use + 1}, true, &value);
    return ebb_span_length(value.span) > 0 && holds_run(setting->body, value.span);
}

void ebb_doubt_settings_made_with(ebb_macros *macros, const ebb_token *name) {
    for (const applied_setting *each = macros->settings; each; each = each->earlier)
        if (may_be_made_with(macros, each->macro, name))
            ebb_doubt_macro(
                macros, each->macro,
                ebb_refusal(macros->region, name,
                            "%.*s changes, and the setting %.*s may hold its old value. Repeat "
                            "its EBB_KERNEL_SETTING after the change",
                            EBB_SPELLING(name), EBB_SPELLING(each->name)));
}

const ebb_record *ebb_find_unmatched_setting(ebb_record_range root) {
    for (const ebb_record *taken = root.first; taken < root.end; taken++)
        for (const ebb_record *later = taken; taken->is_relied_on && later < root.end; later++)
            if (!later->is_matched && !later->host->name && later->file == taken->file &&
                later->host->origin.line == taken->host->origin.line)
                return later;
    return NULL;
}
