#include "text/rename.h"

#include <string.h>

/* Every device has vector types of these, and a user may call an integer type `uint8`. */
#define VECTOR_ELEMENTS "bool char uchar short ushort int uint long ulong half float double quad"
#define VECTOR_WIDTHS "1 2 3 4 8 16"

/* How the needed files use a name. */
typedef struct {
    const ebb_token *first;
    bool is_macro; /* They define it, or ask whether it is defined. */
    bool is_undeclared;
} usage;

/* A macro whose whole body is the name may be called in its place. */
static bool is_call(const ebb_token *name) {
    const ebb_token *before = ebb_token_before(name);
    const ebb_token *after = ebb_token_after(name);
    if (before->kind == EBB_TOKEN_NONE && after->kind == EBB_TOKEN_NONE)
        return name->region == EBB_IN_MACRO_BODY;
    return ebb_token_is(after, "(") && !ebb_token_is_plain_name(before);
}

/* The host's <stdlib.h> may declare these types too, so a file can use them undeclared. */
static bool is_use_of_common_type(const ebb_token *name) {
    const ebb_token *before = ebb_token_before(name);
    return ebb_token_is_among(name, "ushort uint ulong") &&
           (!ebb_token_is_plain_name(before) ||
            ebb_token_is_among(before,
                               "const volatile static inline typedef EBB_CONSTANT EBB_LOCAL"));
}

static void note_line(usage *found, const ebb_token *line, ebb_word name) {
    const ebb_token *end = ebb_next_line(line);
    for (const ebb_token *token = line; token < end; token++) {
        if (!ebb_words_are_equal(token->text, name))
            continue;
        found->is_undeclared = (!found->first || found->is_undeclared) &&
                               (is_call(token) || is_use_of_common_type(token));
        found->is_macro |= ebb_starts_directive(line, EBB_CONDITIONS) ||
                           (ebb_starts_directive(line, "define") && token == line + 2);
        found->first = found->first ? found->first : token;
    }
}

/* The #elif, #else or #endif that ends the branch which a line starts. */
static const ebb_token *end_of_branch(const ebb_token *line) {
    for (int depth = 0;;) {
        line = ebb_next_line(line);
        if (line->kind == EBB_TOKEN_NONE ||
            (depth == 0 && ebb_starts_directive(line, "elif elifdef elifndef else endif")))
            return line;
        depth +=
            ebb_starts_directive(line, "if ifdef ifndef") - ebb_starts_directive(line, "endif");
    }
}

typedef enum {
    FOR_EITHER,
    FOR_DEVICES,
    FOR_THE_HOST
} audience;

/* Who reads the branch that a line starts, if its condition tests EBB_ON_DEVICE and no more. */
static audience audience_of(const ebb_token *line) {
    if (!ebb_starts_directive(line, "if ifdef ifndef"))
        return FOR_EITHER;
    bool is_negated = ebb_token_is(&line[1], "ifndef");
    for (const ebb_token *token = line + 2; !token->starts_line; token++) {
        if (!ebb_token_is_among(token, "! defined ( ) EBB_ON_DEVICE"))
            return FOR_EITHER;
        is_negated ^= ebb_token_is(token, "!");
    }
    return is_negated ? FOR_THE_HOST : FOR_DEVICES;
}

/* Passes over what only the host reads, such as its stand-in for a device's function. */
static void note_uses(usage *found, const ebb_source_file *file, ebb_word name) {
    const ebb_token *hosts_branch = NULL;
    for (const ebb_token *line = file->tokens.first; line->kind != EBB_TOKEN_NONE;) {
        audience readers = audience_of(line);
        if (readers == FOR_THE_HOST ||
            (line == hosts_branch && ebb_starts_directive(line, "else"))) {
            line = end_of_branch(line);
            continue;
        }
        if (readers == FOR_DEVICES)
            hosts_branch = end_of_branch(line);
        note_line(found, line, name);
        line = ebb_next_line(line);
    }
}

static usage usage_of(const ebb_file_set *set, ebb_word name) {
    usage found = {0};
    EBB_EACH_FILE (file, set)
        if (file->is_needed)
            note_uses(&found, file, name);
    return found;
}

/* A name that the files use and never declare is the device's own, used on purpose. */
static void write_renaming(ebb_writer *writer, ebb_word name, usage used) {
    if (used.is_undeclared)
        return;
    ebb_write(writer, "#undef %.*s\n", name.length, name.start);
    if (!used.is_macro)
        ebb_write(writer, "#define %.*s user_%.*s\n", name.length, name.start, name.length,
                  name.start);
}

/* Renames the names in the files that start with a prefix. */
static void rename_family(ebb_writer *writer, const ebb_file_set *set, ebb_word prefix) {
    EBB_EACH_FILE (file, set) {
        for (const ebb_token *token = file->tokens.first;
             file->is_needed && token->kind != EBB_TOKEN_NONE; token++) {
            if (!ebb_token_starts_with(token, prefix))
                continue;
            usage used = usage_of(set, token->text);
            if (used.first == token)
                write_renaming(writer, token->text, used);
        }
    }
}

static void rename_vector_types(ebb_writer *writer, const ebb_file_set *set) {
    const char *elements = VECTOR_ELEMENTS;
    for (ebb_word element; (element = ebb_next_word(&elements)).length > 0;) {
        const char *widths = VECTOR_WIDTHS;
        for (ebb_word width; (width = ebb_next_word(&widths)).length > 0;) {
            ebb_text type = {""};
            ebb_text_append(&type, "%.*s%.*s", element.length, element.start, width.length,
                            width.start);
            ebb_word name = {type.chars, (int)strlen(type.chars)};
            write_renaming(writer, name, usage_of(set, name));
        }
    }
}

void ebb_write_renamings(ebb_writer *writer, const ebb_file_set *set, const ebb_dialect *dialect) {
    const char *words = dialect->reserved;
    rename_vector_types(writer, set);
    for (ebb_word word; (word = ebb_next_word(&words)).length > 0;) {
        if (word.start[word.length - 1] == '*')
            rename_family(writer, set, (ebb_word){word.start, word.length - 1});
        else
            write_renaming(writer, word, usage_of(set, word));
    }
}
