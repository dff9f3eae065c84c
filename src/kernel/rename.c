#include "kernel/rename.h"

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

static void note_uses(usage *found, const ebb_source_file *file, ebb_word name) {
    const ebb_token *line = NULL;
    for (const ebb_token *token = file->tokens.first; token->kind != EBB_TOKEN_NONE; token++) {
        line = token->starts_line ? token : line;
        if (!ebb_words_are_equal(token->text, name))
            continue;
        found->is_undeclared = (!found->first || found->is_undeclared) &&
                               (is_call(token) || is_use_of_common_type(token));
        found->is_macro |= ebb_starts_directive(line, EBB_CONDITIONS) ||
                           (ebb_starts_directive(line, "define") && token == line + 2);
        found->first = found->first ? found->first : token;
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
            if (token->text.length < prefix.length ||
                !ebb_words_are_equal((ebb_word){token->text.start, prefix.length}, prefix))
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
