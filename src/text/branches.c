#include "text/branches.h"

#include "os/sizes.h"
#include "text/include.h"
#include "text/predefined.h"
#include "text/scan.h"

/* The directive's condition as an #if would have it, with each __has_include that is known. */
static ebb_span condition_of(const ebb_text_place *in, ebb_token *hash) {
    ebb_region *region = in->reader->region;
    ebb_token_list condition = {0};
    if (ebb_starts_directive(hash, "ifdef elifdef ifndef elifndef"))
        ebb_list_add_all(region, &condition,
                         ebb_scan_text(region, ebb_starts_directive(hash, "ifdef elifdef")
                                                   ? "defined"
                                                   : "!defined"));
    EBB_EACH_TOKEN (token, ((ebb_span){hash + 2, ebb_next_line(hash)})) {
        ebb_token copy = ebb_placed(in, token);
        if (ebb_token_is(token, "__has_include") && ebb_token_is(token + 1, "(") &&
            token[2].kind == EBB_TOKEN_HEADER &&
            ebb_find_header(in->reader->root.set, in->file, token + 2).kind < EBB_HEADER_MISSING) {
            ebb_scan_one("1", &copy);
            token += 3;
        }
        in->reader->speaks_of_devices |= ebb_token_is(token, "EBB_ON_DEVICE");
        ebb_list_add(region, &condition, copy);
    }
    return condition.span;
}

static ebb_verdict evaluate(const ebb_text_place *in, ebb_token *hash) {
    ebb_preprocessor *reader = in->reader;
    if (ebb_starts_directive(hash, "else") || ebb_next_line(hash) == hash + 2)
        return (ebb_verdict){true, NULL};
    for (;;) {
        ebb_token_list expanded = {0};
        ebb_expand(&reader->macros, condition_of(in, hash), true, &expanded);
        bool has_learnt = false;
        EBB_EACH_TOKEN (token, expanded.span)
            has_learnt |= ebb_learn_compilers_macro(&reader->macros, reader->stream, token);
        if (!has_learnt)
            return ebb_evaluate_condition(&reader->macros, expanded.span);
        reader->speaks_of_devices = true;
    }
}

const ebb_token *ebb_name_tested_for_absence(const ebb_token *hash) {
    if (ebb_starts_directive(hash, "ifndef"))
        return hash + 2;
    if (!ebb_starts_directive(hash, "if") || !ebb_token_is(hash + 2, "!") ||
        !ebb_token_is(hash + 3, "defined"))
        return NULL;
    const bool has_parentheses = ebb_token_is(hash + 4, "(");
    return ebb_next_line(hash) == hash + (has_parentheses ? 7 : 5) ? hash + 4 + has_parentheses
                                                                   : NULL;
}

/* Whether the host took a branch, as a record shows that it made inside it. */
static bool holds_unmatched_record(const ebb_text_place *in, ebb_span branch) {
    EBB_EACH_TOKEN (token, branch)
        if (ebb_token_is(token, "EBB_KERNEL_FILE"))
            return in->file->own_passes < in->file->host_passes;
    return false;
}

static bool is_named_as_guard(const ebb_token *name) {
    static const char *const endings[] = {"_H",   "_H_",   "_H__",     "_h",        "_HH",
                                          "_HPP", "_HPP_", "INCLUDED", "INCLUDED_", "GUARD"};
    for (size_t i = 0; i < EBB_COUNT_OF(endings); i++) {
        const ebb_word ending = ebb_word_of(endings[i]);
        const int start = name->text.length - ending.length;
        if (start >= 0 &&
            ebb_words_are_equal((ebb_word){name->text.start + start, ending.length}, ending))
            return true;
    }
    return false;
}

/* Of a file that has its EBB_KERNEL_FILE outside the guard. No record shows that the host took such
 * a branch, and only its name tells it from an option that the build may define. */
static bool is_include_guard(const ebb_text_place *in, const ebb_token *hash) {
    const ebb_token *name = ebb_name_tested_for_absence(hash);
    const ebb_token *definition = ebb_next_line(hash);
    const ebb_token *end = ebb_partner(hash);
    return name && is_named_as_guard(name) && ebb_starts_directive(definition, "define") &&
           ebb_words_are_equal(definition[2].text, name->text) &&
           ebb_next_line(definition) != end && ebb_starts_directive(end, "endif") &&
           ebb_next_line(end) == in->file->tokens.end;
}

ebb_span ebb_branch_at(ebb_token *hash) {
    return (ebb_span){ebb_next_line(hash), ebb_partner(hash)};
}

ebb_verdict ebb_judge_branch(const ebb_text_place *in, ebb_token *hash) {
    const ebb_verdict verdict = evaluate(in, hash);
    if (!verdict.unknown)
        return verdict;
    for (ebb_token *branch = hash; branch->partner; branch = ebb_partner(branch))
        if (holds_unmatched_record(in, ebb_branch_at(branch)))
            return (ebb_verdict){branch == hash, NULL};
    return is_include_guard(in, hash) ? (ebb_verdict){true, NULL} : verdict;
}

void ebb_start_doubting(ebb_text_place *in, const ebb_token *unknown) {
    const ebb_macro *macro = ebb_macro_named(&in->reader->macros, unknown->text);
    ebb_token *refusal = EBB_REGION_NEW(in->reader->region, ebb_token);
    const bool can_be_setting =
        unknown->kind == EBB_TOKEN_NAME && !ebb_token_is_among(unknown, "__has_*");
    if (can_be_setting)
        *refusal =
            ebb_refusal(in->reader->region, unknown,
                        "a condition tests %.*s, whose value a device cannot know. Above it, add "
                        "EBB_KERNEL_SETTING(%.*s); with its parameters if it has any, or put the "
                        "condition under #ifndef EBB_ON_DEVICE",
                        EBB_SPELLING(unknown), EBB_SPELLING(unknown));
    else
        *refusal = ebb_refusal(
            in->reader->region, unknown,
            "a device cannot work out the `%.*s` in this condition. Let it define a macro, "
            "and declare that with EBB_KERNEL_SETTING",
            EBB_SPELLING(unknown));
    if (macro->state == EBB_MACRO_DOUBTFUL)
        refusal->text = macro->doubt->text;
    in->doubt = refusal;
    in->unknown = unknown;
}
