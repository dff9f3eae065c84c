#include "text/include.h"

#include "text/respell.h"

/* How many times a file may be open at once, unless the host's records show it deeper. Whether an
 * #include is reached is for the device's preprocessor to say, so each level must be written. */
#define USUAL_NESTING 3

static void mark_with_includes(const ebb_file_set *set, ebb_source_file *file) {
    if (!file || file->is_needed)
        return;
    file->is_needed = true;
    for (const ebb_token *line = file->tokens.first; line->kind != EBB_TOKEN_NONE;
         line = ebb_next_line(line))
        mark_with_includes(set, ebb_included_file(set, file, line));
}

static void mark_with_includers(const ebb_file_set *set, const ebb_internal_record *record) {
    for (; record; record = ebb_includer_of(set, record)) {
        ebb_source_file *file = ebb_file_of(set, record);
        mark_with_includes(set, file);
        if (!file->entered_at || record->origin.order < file->entered_at->origin.order)
            file->entered_at = record;
    }
}

static bool tests_macro(const ebb_source_file *file, ebb_word macro) {
    bool is_in_condition = false;
    for (const ebb_token *token = file->tokens.first; token->kind != EBB_TOKEN_NONE; token++) {
        if (token->starts_line)
            is_in_condition = ebb_starts_directive(token, EBB_CONDITIONS);
        if (is_in_condition && ebb_words_are_equal(token->text, macro))
            return true;
    }
    return false;
}

static bool affects_needed_file(const ebb_file_set *set, const ebb_source_file *file) {
    for (const ebb_token *line = file->tokens.first; line->kind != EBB_TOKEN_NONE;
         line = ebb_next_line(line)) {
        if (!ebb_starts_directive(line, "define undef"))
            continue;
        EBB_EACH_FILE (other, set)
            if (other > file && other->is_needed && tests_macro(other, line[2].text))
                return true;
    }
    return false;
}

void ebb_mark_needed_files(const ebb_file_set *set, const ebb_internal_record *kernel_record) {
    mark_with_includers(set, kernel_record);
    for (int i = set->count - 1; i >= 0; i--)
        if (!set->files[i].is_needed && affects_needed_file(set, &set->files[i]))
            mark_with_includers(set, set->files[i].record);
}

/* A file that is being written. */
typedef struct open_file {
    const struct open_file *includer;
    const ebb_source_file *file;
    ebb_writer *writer;
    const ebb_file_set *set;
    const ebb_dialect *dialect;
    int line;  /* The file's line that the compiler is at, or 0 if it must be told. */
    int shift; /* What the file's own #line directives add to the numbers of its lines. */
} open_file;

/* A macro that is the file's own. It is named by the path, so that every translation unit writes
 * the same text for the file. */
static ebb_text macro_for(const ebb_source_file *file, const char *meaning) {
    unsigned long long hash = 0;
    for (const char *c = file->path; *c; c++)
        hash = hash * 1000003 + (unsigned char)*c;
    ebb_text macro = {""};
    ebb_text_append(&macro, "EBB_INTERNAL_%s_%llx", meaning, hash);
    return macro;
}

static bool is_pragma_once(const ebb_token *line) {
    return ebb_starts_directive(line, "pragma") && ebb_token_is(&line[2], "once");
}

/* Whether a second #include of the file gives nothing, by #pragma once or an include guard. */
static bool is_guarded(const ebb_source_file *file) {
    const ebb_token *first = file->tokens.first;
    if (first->kind == EBB_TOKEN_NONE)
        return true;
    const ebb_token *second = ebb_next_line(first);
    bool is_inside_guard = ebb_starts_directive(first, "ifndef") &&
                           ebb_starts_directive(second, "define") &&
                           ebb_words_are_equal(first[2].text, second[2].text);
    int depth = 0;
    for (const ebb_token *line = first; line->kind != EBB_TOKEN_NONE; line = ebb_next_line(line)) {
        if (depth == 0 && is_pragma_once(line))
            return true;
        bool leaves_guard =
            depth == 0 ? line != first : depth == 1 && ebb_starts_directive(line, "else elif");
        bool lifts_guard =
            ebb_starts_directive(line, "undef") && ebb_words_are_equal(first[2].text, line[2].text);
        is_inside_guard &= !leaves_guard && !lifts_guard;
        depth +=
            ebb_starts_directive(line, "if ifdef ifndef") - ebb_starts_directive(line, "endif");
    }
    return is_inside_guard;
}

static int times_open(const open_file *in, const ebb_source_file *file) {
    return in ? (in->file == file) + times_open(in->includer, file) : 0;
}

static int most_times_open(const ebb_file_set *set, const ebb_source_file *file) {
    int most = USUAL_NESTING;
    for (const ebb_internal_record *record = set->records; record; record = record->next) {
        int levels = record->origin.include_level - file->record->origin.include_level + 1;
        if (levels > most && ebb_file_of(set, record) == file)
            most = levels;
    }
    return most;
}

/* Brings the output to a token's line, so that __LINE__ and the compiler's messages are right. */
static void go_to_line(open_file *in, int line) {
    if (in->line == 0) {
        ebb_write(in->writer, "\n#line %d \"", line + in->shift);
        for (const char *c = in->file->record->origin.path; *c; c++)
            ebb_write(in->writer, *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
        ebb_write(in->writer, "\"\n");
        in->line = line;
    }
    for (; in->line < line; in->line++)
        ebb_write(in->writer, "\n");
}

static void write_file(open_file in);

static void write_include(open_file *in, const ebb_token *name) {
    static const char *const faults[] = {
        [EBB_HEADER_EMBEDDED] = "includes itself too deeply. Put EBB_KERNEL_FILE at its very top",
        [EBB_HEADER_MISSING] = "is not embedded. Put EBB_KERNEL_FILE in it, or include it under "
                               "#ifndef EBB_ON_DEVICE",
        [EBB_HEADER_AMBIGUOUS] = "could be one of several embedded files. Include it by the name "
                                 "in its EBB_KERNEL_FILE",
        [EBB_HEADER_COMPUTED] = "is a macro, and a kernel file must name its headers in full"};
    ebb_header header = ebb_find_header(in->set, in->file, name);
    int nesting = header.file ? times_open(in, header.file) : 0;
    if (header.kind == EBB_HEADER_IN_PRELUDE || (nesting > 0 && is_guarded(header.file)))
        return;
    if (header.file && nesting < most_times_open(in->set, header.file)) {
        write_file((open_file){in, header.file, in->writer, in->set, in->dialect, 0, 0});
        in->line = 0;
        return;
    }
    int quotes = name->kind == EBB_TOKEN_HEADER;
    ebb_write(in->writer, "#error %.*s %s", name->text.length - 2 * quotes,
              name->text.start + quotes, faults[header.kind]);
}

/* Whether the host has a header that is not embedded cannot be known. Gives the last token used. */
static const ebb_token *write_has_include(const open_file *in, const ebb_token *token) {
    ebb_header header = ebb_find_header(in->set, in->file, &token[2]);
    bool is_there = header.kind != EBB_HEADER_MISSING && header.kind != EBB_HEADER_COMPUTED;
    const ebb_token *close = ebb_matching_bracket(&token[1]);
    ebb_write(in->writer, " %s", is_there ? "1" : EBB_REFUSAL(has_include_needs_an_embedded_file));
    return close->kind == EBB_TOKEN_NONE ? token : close;
}

static void write_tokens(open_file *in, const ebb_token *line) {
    const ebb_token *end = ebb_next_line(line);
    for (const ebb_token *token = line; token < end; token++) {
        if (token->region == EBB_IN_CODE)
            go_to_line(in, token->line);
        if (token->region != EBB_IN_CODE && ebb_token_is(token, "__has_include") &&
            ebb_token_is(ebb_token_after(token), "("))
            token = write_has_include(in, token);
        else
            ebb_write_respelled(in->writer, token, in->dialect);
    }
}

static void write_line(open_file *in, const ebb_token *line) {
    int number;
    go_to_line(in, line->line);
    if (ebb_starts_directive(line, "include"))
        write_include(in, &line[2]);
    else if (ebb_starts_directive(line, "include_next import embed"))
        ebb_write(in->writer, "#error a kernel file can read another only by #include");
    else if (is_pragma_once(line))
        ebb_write(in->writer, "#define %s", macro_for(in->file, "ONCE").chars);
    else
        write_tokens(in, line);

    if (ebb_starts_directive(line, "line") && ebb_word_count(line[2].text, &number))
        in->shift = number - (line->line + 1);
    /* A #line that was skipped has no effect, so it is said again wherever skipping may end. */
    if (ebb_starts_directive(line, "else elif elifdef elifndef endif"))
        in->line = 0;
}

static void write_file(open_file in) {
    ebb_write(in.writer, "\n#ifndef %s\n#define %s", macro_for(in.file, "ONCE").chars,
              macro_for(in.file, "READ").chars);
    for (const ebb_token *line = in.file->tokens.first; line->kind != EBB_TOKEN_NONE;
         line = ebb_next_line(line))
        write_line(&in, line);
    ebb_write(in.writer, "\n#endif\n");
}

void ebb_write_needed_files(ebb_writer *writer, const ebb_file_set *set,
                            const ebb_dialect *dialect) {
    for (const ebb_internal_record *record = ebb_record_after(set->records, -1); record;
         record = ebb_record_after(set->records, record->origin.order)) {
        const ebb_source_file *file = ebb_file_of(set, record);
        if (file->entered_at != record)
            continue;
        /* Its includer has usually read it by now, but may have left it out for devices. */
        ebb_write(writer, "\n#ifndef %s", macro_for(file, "READ").chars);
        write_file((open_file){NULL, file, writer, set, dialect, 0, 0});
        ebb_write(writer, "#endif\n");
    }
}
