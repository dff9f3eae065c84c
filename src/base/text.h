/* Short texts for messages, and words as people type them. Nothing here depends on the locale. */
#ifndef EBB_BASE_TEXT_H
#define EBB_BASE_TEXT_H

#include "os/attributes.h"

#include <ebbpool/base.h>

/* Returned by value, so that a call can stand among printf's arguments. */
typedef struct {
    char chars[200];
} ebb_text;

/* Cuts off what does not fit. */
__attribute__((format(EBB_PRINTF_KIND, 2, 3))) void ebb_text_append(ebb_text *text,
                                                                    const char *format, ...);

/* "100 B", "234.375 KiB", "64 MiB". */
ebb_text ebb_bytes_text(uint64_t bytes);

/* "a, b or c", from a list that ends in NULL. */
ebb_text ebb_choices_text(const char *const *choices);

/* A copy of a call site, which outlives the code that named it. */
typedef struct {
    char chars[96];
} ebb_site;

/* Keeps the end of a site that is too long. NULL gives "an unknown place". */
ebb_site ebb_site_from(const char *site);

typedef struct ebb_writer {
    char *text; /* NULL while the text is being measured. */
    size_t size;
    size_t length;
} ebb_writer;

/* Gives all that the function writes, for the caller to free. NULL if the host is out of memory.
 * The function is called twice, first to learn the length. */
char *ebb_write_text(void (*write)(ebb_writer *writer, const void *subject), const void *subject);

__attribute__((format(EBB_PRINTF_KIND, 2, 3))) void ebb_write(ebb_writer *writer,
                                                              const char *format, ...);

/* A piece of someone else's string. */
typedef struct {
    const char *start;
    int length;
} ebb_word;

static inline ebb_word ebb_word_of(const char *text) {
    return (ebb_word){text, (int)__builtin_strlen(text)};
}

/* The first `length` characters without the white space around them. */
ebb_word ebb_trim(const char *start, size_t length);

/* Takes the next of several words that spaces keep apart. Its length is 0 after the last. */
ebb_word ebb_next_word(const char **words);

static inline bool ebb_words_are_equal(ebb_word a, ebb_word b) {
    return a.length == b.length && __builtin_memcmp(a.start, b.start, (size_t)a.length) == 0;
}

/* Ignores case. The other word is in lower case. */
bool ebb_word_is(ebb_word word, const char *other);

/* The word's index in a list that ends in NULL, or -1. */
int ebb_word_index(ebb_word word, const char *const *choices);

/* Reads digits with an optional decimal point. */
bool ebb_word_number(ebb_word word, double *number);

/* Reads a whole number that an int can hold, from 0. */
bool ebb_word_count(ebb_word word, int *count);

#endif
