#include "kernel/include.h"

#include "kernel/respell.h"

#include <string.h>

/* A file that is being read, line by line. */
typedef struct reader {
    const struct reader *includer;
    const ebb_internal_file *file;
    ebb_word line; /* Without its end. */
    int number;
    bool in_comment;       /* At the end of the line. */
    const char *directive; /* What follows the line's #, or "". */
} reader;

static const char *skip_blanks(const char *text) {
    return text + strspn(text, " \t");
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool ends_in_comment(ebb_word line, bool in_comment) {
    char quote = '\0';
    for (const char *c = line.start; c < line.start + line.length; c++) {
        if (quote) {
            if (*c == quote)
                quote = '\0';
            c += *c == '\\';
        } else if (starts_with(c, in_comment ? "*/" : "/*")) {
            in_comment = !in_comment;
            c++;
        } else if (!in_comment && starts_with(c, "//")) {
            break;
        } else if (!in_comment && (*c == '"' || *c == '\'')) {
            quote = *c;
        }
    }
    return in_comment;
}

static bool next_line(reader *in) {
    const char *start = in->line.start + in->line.length;
    if (in->number++ == 0)
        start = in->file->text + (starts_with(in->file->text, "\xef\xbb\xbf") ? 3 : 0);
    else if (*start++ == '\0')
        return false;
    const char *first = skip_blanks(start);
    in->line = (ebb_word){start, (int)strcspn(start, "\n")};
    in->directive = !in->in_comment && *first == '#' ? skip_blanks(first + 1) : "";
    in->in_comment = ends_in_comment(in->line, in->in_comment);
    return true;
}

static reader start_reading(const ebb_internal_file *file, const reader *includer) {
    return (reader){includer, file, .line = {file->text, 0}};
}

/* Of length 0 unless the line is an #include of a name. */
static ebb_word included_name(const reader *in) {
    const char *name =
        starts_with(in->directive, "include") ? skip_blanks(in->directive + strlen("include")) : "";
    if (*name++ != '"' && name[-1] != '<')
        return (ebb_word){"", 0};
    while (starts_with(name, "./") || starts_with(name, "../"))
        name = strchr(name, '/') + 1;
    return (ebb_word){name, (int)strcspn(name, "\">\n")};
}

static bool is_named(const ebb_internal_file *file, ebb_word name) {
    const char *path = file->origin.path;
    int folder = (int)strlen(path) - name.length;
    return name.length > 0 && folder >= 0 && (folder == 0 || path[folder - 1] == '/') &&
           strncmp(path + folder, name.start, (size_t)name.length) == 0;
}

/* Of several with that name, one beside the includer comes first, as it does for the host. */
static const ebb_internal_file *find_file(const ebb_internal_file *list, ebb_word name,
                                          const char *includer) {
    const char *last_slash = strrchr(includer, '/');
    size_t folder = last_slash ? (size_t)(last_slash + 1 - includer) : 0;
    const ebb_internal_file *found = NULL;
    for (const ebb_internal_file *file = list; file; file = file->next) {
        if (!is_named(file, name))
            continue;
        if (strlen(file->origin.path) == folder + (size_t)name.length &&
            strncmp(file->origin.path, includer, folder) == 0)
            return file;
        found = found ? found : file;
    }
    return found;
}

static bool is_in_prelude(ebb_word name) {
    static const char *const headers[] = {
        "ebbpool.h", "ebbpool/kernel.h", "float.h",  "inttypes.h", "limits.h", "math.h",
        "stdbool.h", "stddef.h",         "stdint.h", "stdio.h",    "stdlib.h", NULL};
    return ebb_word_index(name, headers) >= 0;
}

static bool is_open(const reader *in, const ebb_internal_file *file) {
    return in &&
           (strcmp(in->file->origin.path, file->origin.path) == 0 || is_open(in->includer, file));
}

/* Gives the next line that number. */
static void write_place(ebb_writer *writer, const reader *in, int number) {
    ebb_write(writer, "#line %d \"", number);
    for (const char *c = in->file->origin.path; *c; c++)
        ebb_write(writer, *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
    ebb_write(writer, "\"\n");
}

/* A macro that is defined once the file has been read. #pragma once means nothing within one text,
 * and becomes a test of this. */
static ebb_text mark_of(const ebb_internal_file *file) {
    unsigned long long hash = 0;
    for (const char *c = file->origin.path; *c; c++)
        hash = hash * 1000003 + (unsigned char)*c;
    ebb_text mark = {""};
    ebb_text_append(&mark, "EBB_INTERNAL_HAS_READ_%llx", hash);
    return mark;
}

static void write_lines(ebb_writer *writer, reader in, const ebb_internal_file *list);

static void write_include(ebb_writer *writer, const reader *in, const ebb_internal_file *list) {
    ebb_word name = included_name(in);
    const ebb_internal_file *file = find_file(list, name, in->file->origin.path);
    if (file && !is_open(in, file))
        write_lines(writer, start_reading(file, in), list);
    else if (!file && !is_in_prelude(name))
        ebb_write(writer,
                  "#error %.*s is not embedded. Put EBB_KERNEL_FILE in it, or include it under "
                  "#ifndef EBB_ON_DEVICE\n",
                  name.length, name.start);
}

static bool is_pragma_once(const reader *in) {
    return starts_with(in->directive, "pragma") &&
           starts_with(skip_blanks(in->directive + strlen("pragma")), "once");
}

/* A #line that was skipped has no effect, so it is said again wherever skipping may have ended. */
static bool may_end_skipping(const reader *in) {
    ebb_word text = ebb_trim(in->line.start, (size_t)in->line.length);
    return (starts_with(in->directive, "el") || starts_with(in->directive, "endif")) &&
           !in->in_comment && text.start[text.length - 1] != '\\';
}

static void write_lines(ebb_writer *writer, reader in, const ebb_internal_file *list) {
    bool is_guarded = false;
    write_place(writer, &in, 1);
    while (next_line(&in)) {
        if (included_name(&in).length > 0) {
            write_include(writer, &in, list);
        } else if (is_pragma_once(&in) && !is_guarded) {
            ebb_write(writer, "#ifndef %s\n", mark_of(in.file).chars);
            is_guarded = true;
        } else {
            ebb_write_respelled(writer, in.line);
            if (may_end_skipping(&in))
                write_place(writer, &in, in.number + 1);
            continue;
        }
        write_place(writer, &in, in.number);
        ebb_write(writer, in.in_comment ? "/*\n" : "\n");
    }
    ebb_write(writer, "\n#define %s\n%s", mark_of(in.file).chars, is_guarded ? "#endif\n" : "");
}

void ebb_write_file(ebb_writer *writer, const ebb_internal_file *file,
                    const ebb_internal_file *list) {
    write_lines(writer, start_reading(file, NULL), list);
}

bool ebb_files_define(const ebb_internal_file *list, ebb_word name) {
    for (const ebb_internal_file *file = list; file; file = file->next) {
        for (reader in = start_reading(file, NULL); next_line(&in);) {
            const char *macro = starts_with(in.directive, "define")
                                    ? skip_blanks(in.directive + strlen("define"))
                                    : "";
            if (strcspn(macro, " \t\r\n(") == (size_t)name.length &&
                strncmp(macro, name.start, (size_t)name.length) == 0)
                return true;
        }
    }
    return false;
}

static bool includes(const ebb_internal_file *outer, const ebb_internal_file *inner) {
    reader in = start_reading(outer, NULL);
    while (outer->text && next_line(&in))
        if (is_named(inner, included_name(&in)))
            return true;
    return false;
}

/* The last file to be embedded before that point, at a level of inclusion. */
static const ebb_internal_file *latest_before(const ebb_internal_origin *point, int level,
                                              const ebb_internal_file *list) {
    const ebb_internal_file *latest = NULL;
    for (const ebb_internal_file *file = list; file; file = file->next)
        if (file->origin.include_level == level && file->origin.order < point->order &&
            (!latest || file->origin.order > latest->origin.order))
            latest = file;
    return latest;
}

const ebb_internal_file *ebb_file_at(const ebb_internal_origin *point,
                                     const ebb_internal_file *list) {
    const ebb_internal_file *file = latest_before(point, point->include_level, list);
    return file && strcmp(file->origin.path, point->path) == 0 ? file : NULL;
}

void ebb_write_file_in_context(ebb_writer *writer, const ebb_internal_file *file,
                               const ebb_internal_file *list) {
    const ebb_internal_file *outer =
        latest_before(&file->origin, file->origin.include_level - 1, list);
    if (outer && includes(outer, file))
        ebb_write_file_in_context(writer, outer, list);
    /* Its includer may have left it out for devices. */
    ebb_write(writer, "#ifndef %s\n", mark_of(file).chars);
    ebb_write_file(writer, file, list);
    ebb_write(writer, "#endif\n");
}
