#include "text/scan.h"

#include "os/sizes.h"

#include <string.h>

#define BLANKS " \t\v\f"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static size_t line_end_length(const char *text) {
    return starts_with(text, "\r\n") ? 2 : *text == '\n' || *text == '\r';
}

/* Copies the text without its line splices, and with "\n" for every kind of line end. Notes the
 * line on which each copied byte stood. */
static void join_lines(const char *text, char *joined, int *lines) {
    text += starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    for (int line = 1; *text;) {
        const char *splice_end = *text == '\\' ? text + 1 + strspn(text + 1, BLANKS) : "";
        if (line_end_length(splice_end)) {
            text = splice_end + line_end_length(splice_end);
            line++;
        } else if (line_end_length(text)) {
            text += line_end_length(text);
            *joined++ = '\n';
            *lines++ = line++;
        } else {
            *joined++ = *text++;
            *lines++ = line;
        }
    }
    *joined = '\0';
}

/* Passes over blanks, line ends and comments, and notes them in the token that follows. */
static const char *skip_space(const char *text, ebb_token *next) {
    for (;; next->follows_space = true) {
        if (starts_with(text, "/*")) {
            const char *close = strstr(text + 2, "*/");
            text = close ? close + 2 : text + strlen(text);
        } else if (starts_with(text, "//")) {
            text += strcspn(text, "\n");
        } else if (*text && strchr(BLANKS "\n", *text)) {
            next->starts_line |= *text++ == '\n';
        } else {
            return text;
        }
    }
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_name_character(char c) {
    bool is_letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (unsigned char)c >= 0x80;
    return is_letter || is_digit(c) || c == '_' || c == '$';
}

static const char *end_of_name(const char *text) {
    while (is_name_character(*text))
        text++;
    return text;
}

static const char *end_of_number(const char *text) {
    for (text++;; text++) {
        bool is_exponent_sign = (*text == '+' || *text == '-') && strchr("eEpP", text[-1]);
        bool is_separator = *text == '\'' && is_name_character(text[1]);
        if (!is_name_character(*text) && *text != '.' && !is_exponent_sign && !is_separator)
            return text;
    }
}

/* A quote that is never closed, as in the prose of an #error, reaches to the end of its line. */
static const char *end_of_quote(const char *text, char closing, bool has_escapes) {
    for (text++; *text && *text != '\n' && *text != closing; text++)
        text += has_escapes && *text == '\\' && text[1] && text[1] != '\n';
    return text + (*text == closing);
}

/* Of one such as R"x(any text)x", or NULL if the text starts with none. */
static const char *end_of_raw_string(const char *text) {
    const char *quote = text + strspn(text, "LuU8") + 1;
    if (quote[-1] != 'R' || *quote != '"')
        return NULL;
    const size_t length = strcspn(quote + 1, "()\\\n" BLANKS);
    if (quote[1 + length] != '(')
        return NULL;
    for (const char *close = strchr(quote, ')'); close; close = strchr(close + 1, ')'))
        if (strncmp(close + 1, quote + 1, length) == 0 && close[1 + length] == '"')
            return close + length + 2;
    return NULL;
}

/* Gives a digraph the spelling of the token that it stands for. */
static const char *scan_punctuator(const char *text, ebb_token *token) {
    static const char *const digraphs[][2] = {{"%:%:", "##"}, {"%:", "#"}, {"<%", "{"},
                                              {"%>", "}"},    {"<:", "["}, {":>", "]"}};
    static const char *const longest_first[] = {"<<=", ">>=", "...", "->", "++", "--", "<<", ">>",
                                                "<=",  ">=",  "==",  "!=", "&&", "||", "+=", "-=",
                                                "*=",  "/=",  "%=",  "&=", "|=", "^=", "##", "::"};
    token->kind = EBB_TOKEN_PUNCTUATOR;
    for (size_t i = 0; i < EBB_COUNT_OF(digraphs); i++) {
        if (starts_with(text, digraphs[i][0])) {
            token->text = (ebb_word){digraphs[i][1], (int)strlen(digraphs[i][1])};
            return text + strlen(digraphs[i][0]);
        }
    }
    token->text = (ebb_word){text, 1};
    for (size_t i = 0; i < EBB_COUNT_OF(longest_first) && token->text.length == 1; i++)
        if (starts_with(text, longest_first[i]))
            token->text.length = (int)strlen(longest_first[i]);
    return text + token->text.length;
}

/* Whether the tokens so far call for a header's name, in which no backslash escapes. */
static bool expects_header(const ebb_token *token) {
    if (token->starts_line || token[-1].starts_line)
        return false;
    if (ebb_token_is(&token[-1], "("))
        return ebb_token_is(&token[-2], "__has_include");
    return ebb_starts_directive(&token[-2], "include");
}

/* Sets the token's kind and text, and gives the rest of the text. */
static const char *scan(const char *text, ebb_token *token) {
    const char *end = end_of_raw_string(text);
    if (end) {
        token->kind = EBB_TOKEN_STRING;
    } else if ((*text == '"' || *text == '<') && expects_header(token)) {
        token->kind = EBB_TOKEN_HEADER;
        end = end_of_quote(text, *text == '<' ? '>' : '"', false);
    } else if (*text == '"' || *text == '\'') {
        token->kind = *text == '"' ? EBB_TOKEN_STRING : EBB_TOKEN_CHARACTER;
        end = end_of_quote(text, *text, true);
    } else if (is_digit(*text) || (*text == '.' && is_digit(text[1]))) {
        token->kind = EBB_TOKEN_NUMBER;
        end = end_of_number(text);
    } else if (is_name_character(*text)) {
        token->kind = EBB_TOKEN_NAME;
        end = end_of_name(text);
    } else {
        return scan_punctuator(text, token);
    }
    token->text = (ebb_word){text, (int)(end - text)};
    return end;
}

bool ebb_scan_one(const char *text, ebb_token *token) {
    ebb_token scanned = {.starts_line = true};
    const bool is_one = *scan(text, &scanned) == '\0';
    token->text = scanned.text;
    token->kind = scanned.kind;
    return is_one;
}

/* While a conditional is open, the partner of its latest # leads back to the one around it. */
static void link_branches(ebb_span file) {
    ebb_token *open = NULL;
    for (ebb_token *line = file.first; open || line < file.end;) {
        if (open && (line == file.end || ebb_starts_directive(line, "elif* else endif"))) {
            ebb_token *outer = open->partner ? ebb_partner(open) : NULL;
            open->partner = (int)(line - open);
            open = outer;
        }
        if (ebb_starts_directive(line, "if* elif* else")) {
            line->partner = open ? (int)(open - line) : 0;
            open = line;
        }
        line = line < file.end ? ebb_next_line(line) : line;
    }
}

ebb_span ebb_scan_text(ebb_region *region, const char *text) {
    const size_t size = strlen(text) + 1;
    int *lines = ebb_region_take(region, size * sizeof *lines);
    char *joined = ebb_region_take(region, size);
    join_lines(text, joined, lines);

    ebb_token_list list = {0};
    ebb_token next = {.starts_line = true};
    for (const char *rest = skip_space(joined, &next); *rest; rest = skip_space(rest, &next)) {
        next.line = lines[rest - joined];
        ebb_list_add(region, &list, next);
        rest = scan(rest, list.span.end - 1);
        next = (ebb_token){0};
    }
    ebb_list_add(region, &list, (ebb_token){.starts_line = true});
    list.span.end--;
    link_branches(list.span);
    return list.span;
}

bool ebb_starts_directive(const ebb_token *token, const char *names) {
    return token->starts_line && ebb_token_is(token, "#") && !token[1].starts_line &&
           ebb_token_is_among(&token[1], names);
}

ebb_token *ebb_next_line(const ebb_token *token) {
    do
        token++;
    while (!token->starts_line);
    return (ebb_token *)token;
}
