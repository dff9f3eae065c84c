#include "text/directives.h"

#include "base/error.h"
#include "text/branches.h"
#include "text/include.h"
#include "text/predefined.h"
#include "text/scan.h"

/* gcc and clang allow 200 files, and each may have a guard. */
#define MOST_NESTING 512

typedef struct ebb_need {
    struct ebb_need *next;
    ebb_visit *visit;
} need;

static void add_need(const ebb_text_place *in, ebb_visit *visit) {
    need *added = EBB_REGION_NEW(in->reader->region, need);
    *added = (need){in->visit->needs, visit};
    in->visit->needs = added;
}

void ebb_mark_needed(ebb_visit *visit) {
    if (visit->is_needed)
        return;
    visit->is_needed = true;
    for (const need *each = visit->needs; each; each = each->next)
        ebb_mark_needed(each->visit);
}

static void start_visit(ebb_text_place *in) {
    ebb_visit *visit = EBB_REGION_NEW(in->reader->region, ebb_visit);
    visit->path = in->file->record->origin.path;
    visit->maths_keeps_float = in->file->record->origin.maths_keeps_float;
    if (in->visit)
        add_need(in, visit);
    in->visit = visit;
}

static ebb_span placed_all(const ebb_text_place *in, ebb_span tokens) {
    ebb_token_list copies = {0};
    EBB_EACH_TOKEN (token, tokens)
        ebb_list_add(in->reader->region, &copies, ebb_placed(in, token));
    return copies.span;
}

static void emit(const ebb_text_place *in, ebb_token token) {
    ebb_list_add(in->reader->region, &in->reader->waiting, token);
}

#define REFUSE(in, token, ...)                                         \
    do {                                                               \
        const ebb_token at = ebb_placed(in, token);                    \
        emit(in, ebb_refusal((in)->reader->region, &at, __VA_ARGS__)); \
    } while (0)

/* Comes before any change to a macro. */
static void expand_waiting(ebb_preprocessor *reader) {
    ebb_expand(&reader->macros, reader->waiting.span, false, &reader->output);
    reader->waiting = (ebb_token_list){0};
}

static void read_code(const ebb_text_place *in, ebb_span line) {
    if (in->doubt) {
        emit(in, *in->doubt);
        return;
    }
    EBB_EACH_TOKEN (token, line) {
        in->file->own_passes += ebb_token_is(token, "EBB_KERNEL_FILE");
        ebb_learn_compilers_macro(&in->reader->macros, in->reader->stream, token);
        emit(in, ebb_placed(in, token));
    }
}

/* The refusal for using a macro whose own default may or may not have been taken. */
static ebb_token doubt_default(const ebb_text_place *in, const ebb_macro *macro, ebb_token *name) {
    ebb_region *region = in->reader->region;
    const ebb_span declared = {name, macro->is_function ? macro->body.first : name + 1};
    const ebb_token at = ebb_placed(in, name);
    return ebb_refusal(region, &at,
                       "%.*s has a default, and a device cannot know whether the build gives it "
                       "another value. After its #endif, add EBB_KERNEL_SETTING(%s);",
                       EBB_SPELLING(name), ebb_spell(region, declared, false));
}

static void read_definition(const ebb_text_place *in, ebb_span line) {
    ebb_macros *macros = &in->reader->macros;
    ebb_token *name = line.first + 2;
    if (name >= line.end)
        return;
    expand_waiting(in->reader);
    const ebb_token at = ebb_placed(in, name);
    ebb_doubt_settings_made_with(macros, &at);
    ebb_macro *macro = ebb_define_macro(macros, (ebb_span){name, line.end});
    if (ebb_starts_directive(line.first, "undef"))
        ebb_set_macro_state(macros, macro, EBB_MACRO_UNDEFINED);
    if (!in->doubt)
        return;
    const bool is_default =
        macro->state == EBB_MACRO_DEFINED && ebb_words_are_equal(in->unknown->text, name->text);
    ebb_doubt_macro(macros, macro, is_default ? doubt_default(in, macro, name) : *in->doubt);
}

static void read_file(ebb_text_place in);

static void read_include(const ebb_text_place *in, const ebb_token *name) {
    static const char *const faults[] = {
        [EBB_HEADER_MISSING] =
            "is not embedded. Include it under #ifndef EBB_ON_DEVICE, or if it is your own, put "
            "EBB_KERNEL_FILE in it and include it by the name given there",
        [EBB_HEADER_AMBIGUOUS] = "could be one of several embedded files. Include it by the name "
                                 "in its EBB_KERNEL_FILE",
        [EBB_HEADER_COMPUTED] = "is a macro, and a kernel file must name its headers in full"};
    ebb_header header = ebb_find_header(in->reader->root.set, in->file, name);
    if (header.kind == EBB_HEADER_IN_PRELUDE)
        return;
    if (header.file) {
        const int passes = header.file->own_passes;
        read_file((ebb_text_place){in->reader, header.file, in->visit, 0, in->doubt, in->unknown});
        if (header.kind == EBB_HEADER_EMBEDDED || header.file->own_passes == passes ||
            passes < header.file->host_passes)
            return;
        header.kind = EBB_HEADER_MISSING;
    }
    const int quotes = name->kind == EBB_TOKEN_HEADER;
    REFUSE(in, name, "%.*s %s", name->text.length - 2 * quotes, name->text.start + quotes,
           faults[header.kind]);
}

/* Any pragma but those named here only tunes, so it may be left out where it is in doubt. */
static void read_pragma(const ebb_text_place *in, ebb_span line) {
    ebb_token *word = line.first + 2;
    if (word >= line.end)
        return;
    if (ebb_token_is(word, "once")) {
        in->file->only_visit = in->doubt ? NULL : in->visit;
    } else if (ebb_token_is_among(word, "push_macro pop_macro")) {
        REFUSE(in, word, "a kernel file cannot use %.*s. Use #undef and #define",
               EBB_SPELLING(word));
    } else if (in->doubt && ebb_token_is(word, "pack")) {
        emit(in, *in->doubt);
    } else if (!in->doubt && !ebb_token_is_among(word, "omp acc GCC")) {
        ebb_token_list words = {0};
        ebb_token pragma = ebb_placed(in, line.first);
        ebb_expand(&in->reader->macros, placed_all(in, line), true, &words);
        pragma.kind = EBB_TOKEN_PRAGMA;
        pragma.text = ebb_word_of(ebb_spell(in->reader->region, words.span, false));
        emit(in, pragma);
    }
}

/* An #error in a doubtful branch is one that the host has passed by. */
static void read_directive(ebb_text_place *in, ebb_span line) {
    ebb_token *hash = line.first;
    int number;
    if (ebb_starts_directive(hash, "define undef"))
        read_definition(in, line);
    else if (ebb_starts_directive(hash, "include"))
        read_include(in, hash + 2);
    else if (ebb_starts_directive(hash, "pragma"))
        read_pragma(in, line);
    else if (ebb_starts_directive(hash, "line") && ebb_word_count(hash[2].text, &number))
        in->shift = number - (hash->line + 1);
    else if (ebb_starts_directive(hash, "include_next import embed"))
        REFUSE(in, hash, "a kernel file can read another only by #include");
    else if (ebb_starts_directive(hash, "error") && !in->doubt)
        REFUSE(in, hash, "%s", ebb_spell(in->reader->region, line, false));
}

static void apply_settings(const ebb_text_place *in, const ebb_token *line) {
    ebb_preprocessor *reader = in->reader;
    for (const ebb_declared_setting *each = in->file->settings; each; each = each->next) {
        if (each->call >= line && each->call < ebb_next_line(line) && each->start != line)
            ebb_date_setting(&reader->macros, each->call);
        if (each->start != line || in->doubt)
            continue;
        expand_waiting(reader);
        const ebb_token at = ebb_placed(in, each->call);
        ebb_apply_setting(&reader->macros, reader->root, in->file, each->call, &at);
    }
}

static void read_lines(ebb_text_place *in, ebb_span lines);

/* What an #ifndef guards is needed by each later file for which the same test fails. */
static void read_branch(ebb_text_place in, ebb_token *hash, bool is_taken, int *shift) {
    const ebb_token *name = ebb_name_tested_for_absence(hash);
    ebb_macro *guard = name ? ebb_macro_named(&in.reader->macros, name->text) : NULL;
    if (!is_taken && guard && guard->guarded_text)
        add_need(&in, guard->guarded_text);
    if (!is_taken)
        return;
    if (guard && !in.doubt) {
        start_visit(&in);
        guard->guarded_text = in.visit;
    }
    read_lines(&in, ebb_branch_at(hash));
    *shift = in.shift;
}

/* Gives the line after the #endif. Once a condition is unknown, so is each later branch. */
static ebb_token *read_conditional(ebb_text_place *outside, ebb_token *hash) {
    ebb_text_place in = *outside;
    for (bool is_done = false; hash->partner; hash = ebb_partner(hash)) {
        if (is_done)
            continue;
        const ebb_verdict verdict = ebb_judge_branch(&in, hash);
        if (verdict.unknown && !in.doubt)
            ebb_start_doubting(&in, verdict.unknown);
        read_branch(in, hash, verdict.holds || verdict.unknown, &outside->shift);
        is_done = verdict.holds && !verdict.unknown;
    }
    return hash < in.file->tokens.end ? ebb_next_line(hash) : hash;
}

static void read_lines(ebb_text_place *in, ebb_span lines) {
    if (++in->reader->nesting > MOST_NESTING)
        ebb_region_give_up(in->reader->region,
                           ebb_fail(EBB_ERROR_COMPILE,
                                    "%s includes itself without end, as a device reads it. "
                                    "Give it an include guard",
                                    in->visit->path));
    for (ebb_token *line = lines.first; line < lines.end;) {
        const ebb_span whole = {line, ebb_next_line(line)};
        apply_settings(in, line);
        line = whole.end;
        if (ebb_starts_directive(whole.first, "if*"))
            line = read_conditional(in, whole.first);
        else if (ebb_token_is(whole.first, "#"))
            read_directive(in, whole);
        else
            read_code(in, whole);
    }
    in->reader->nesting--;
}

static void read_file(ebb_text_place in) {
    ebb_source_file *file = in.file;
    if (file->only_visit) {
        add_need(&in, file->only_visit);
        return;
    }
    if (in.doubt && file->doubted_under == in.doubt)
        return;
    file->doubted_under = in.doubt;
    if (!file->was_opened) {
        file->was_opened = true;
        ebb_tokens_of(in.reader->root.set, file);
        file->settings = ebb_find_settings(in.reader->region, file->tokens);
        file->doubt = ebb_doubt_embedding(in.reader->root.set, file);
    }
    start_visit(&in);
    if (file->doubt)
        REFUSE(&in, &(ebb_token){.line = file->record->origin.line}, "EBB_KERNEL_FILE names %s, %s",
               file->record->name, file->doubt);
    read_lines(&in, file->tokens);
}

ebb_visit *ebb_read_root(ebb_preprocessor *reader) {
    ebb_text_place top = {reader, .file = reader->root.first->file};
    start_visit(&top);
    reader->macros.root++;
    ebb_adopt_macros(&reader->macros, reader->root.first->host);
    read_file(top);
    const ebb_record *unmatched = ebb_find_unmatched_setting(reader->root);
    if (unmatched)
        REFUSE(
            &top, &(ebb_token){.line = 1},
            "the setting at %s:%d has several values, and a device passes it fewer times than the "
            "host. Define the macro before each #include of that file",
            unmatched->host->origin.path, unmatched->host->origin.line);
    expand_waiting(reader);
    return top.visit;
}
