#include "text/tokens.h"

#include "base/error.h"
#include "os/sizes.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\v\f"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const ebb_token no_token = {.text = {"", 0}, .starts_line = true};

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
    const char *end;
    if ((*text == '"' || *text == '<') && expects_header(token)) {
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

/* Given the # of a #define that has a name. */
static const ebb_token *start_of_macro_body(const ebb_token *hash) {
    const ebb_token *token = hash + 3;
    if (!ebb_token_is(token, "(") || token->follows_space)
        return token;
    while (!token->starts_line && !ebb_token_is(token, ")"))
        token++;
    return token + !token->starts_line;
}

static void mark_regions(ebb_token *first) {
    for (ebb_token *token = first; token->kind != EBB_TOKEN_NONE;) {
        const ebb_token *end = ebb_next_line(token);
        bool has_body = ebb_starts_directive(token, "define") && end > token + 2;
        const ebb_token *body = has_body ? start_of_macro_body(token) : end;
        ebb_token_region region = ebb_token_is(token, "#") ? EBB_IN_DIRECTIVE : EBB_IN_CODE;
        for (; token < end; token++)
            token->region = token < body ? region : EBB_IN_MACRO_BODY;
    }
}

ebb_status ebb_tokenise(const char *text, ebb_tokens *tokens) {
    /* Room for a token for each byte, and for the two that stand at the ends. */
    size_t room = strlen(text) + 2;
    ebb_token *list = malloc(room * (sizeof(ebb_token) + sizeof(int) + sizeof(char)));
    if (!list)
        return ebb_fail_host_memory();
    int *lines = (int *)(list + room);
    char *joined = (char *)(lines + room);
    join_lines(text, joined, lines);

    ebb_token *token = list;
    *token = no_token;
    for (const char *rest = joined;;) {
        token++;
        *token = (ebb_token){.starts_line = token == list + 1};
        rest = skip_space(rest, token);
        if (!*rest)
            break;
        token->line = lines[rest - joined];
        rest = scan(rest, token);
    }
    *token = no_token;
    mark_regions(list + 1);
    *tokens = (ebb_tokens){list + 1, list};
    return EBB_OK;
}

bool ebb_token_is(const ebb_token *token, const char *text) {
    return ebb_words_are_equal(token->text, (ebb_word){text, (int)strlen(text)});
}

bool ebb_token_starts_with(const ebb_token *token, ebb_word prefix) {
    return token->text.length >= prefix.length &&
           ebb_words_are_equal((ebb_word){token->text.start, prefix.length}, prefix);
}

bool ebb_token_is_among(const ebb_token *token, const char *words) {
    for (ebb_word word = ebb_next_word(&words); word.length > 0; word = ebb_next_word(&words))
        if (ebb_words_are_equal(token->text, word))
            return true;
    return false;
}

bool ebb_starts_directive(const ebb_token *token, const char *names) {
    return token->starts_line && ebb_token_is(token, "#") && !token[1].starts_line &&
           ebb_token_is_among(&token[1], names);
}

const ebb_token *ebb_next_line(const ebb_token *token) {
    do
        token++;
    while (!token->starts_line);
    return token;
}

static const ebb_token *neighbour(const ebb_token *token, int direction) {
    if (token->kind == EBB_TOKEN_NONE)
        return token;
    const ebb_token *next = token + direction;
    if (token->region != EBB_IN_CODE) {
        bool leaves_line = (direction > 0 ? next : token)->starts_line;
        return leaves_line || next->region != token->region ? &no_token : next;
    }
    while (next->region != EBB_IN_CODE)
        next += direction;
    return next;
}

const ebb_token *ebb_token_before(const ebb_token *token) {
    return neighbour(token, -1);
}

const ebb_token *ebb_token_after(const ebb_token *token) {
    return neighbour(token, 1);
}

const ebb_token *ebb_matching_bracket(const ebb_token *bracket) {
    int direction = ebb_token_is_among(bracket, "( [ {") ? 1 : -1;
    int depth = 0;
    for (; bracket->kind != EBB_TOKEN_NONE; bracket = neighbour(bracket, direction)) {
        depth += ebb_token_is_among(bracket, "( [ {") - ebb_token_is_among(bracket, ") ] }");
        if (depth == 0)
            break;
    }
    return bracket;
}

bool ebb_token_is_plain_name(const ebb_token *token) {
    return token->kind == EBB_TOKEN_NAME &&
           !ebb_token_is_among(token, "return else do case sizeof");
}
