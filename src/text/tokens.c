#include "text/tokens.h"

#include "base/error.h"

#include <stdarg.h>
#include <string.h>

void ebb_list_add(ebb_region *region, ebb_token_list *list, ebb_token token) {
    if (list->room == 0) {
        const size_t count = (size_t)ebb_span_length(list->span);
        list->room = count + 2;
        ebb_token *moved = ebb_region_take(region, (count + list->room + 2) * sizeof token);
        if (count > 0)
            memcpy(moved + 1, list->span.first, count * sizeof token);
        list->span = (ebb_span){moved + 1, moved + 1 + count};
    }
    list->room--;
    *list->span.end++ = token;
}

void ebb_list_add_all(ebb_region *region, ebb_token_list *list, ebb_span tokens) {
    EBB_EACH_TOKEN (token, tokens)
        ebb_list_add(region, list, *token);
}

ebb_token ebb_refusal(ebb_region *region, const ebb_token *at, const char *format, ...) {
    char reason[EBB_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    const char *text = ebb_region_format(region, "at %s:%d, %s", at->visit->path, at->line, reason);
    return (ebb_token){ebb_word_of(text), at->visit, .line = at->line, .kind = EBB_TOKEN_REFUSAL};
}

bool ebb_token_is(const ebb_token *token, const char *text) {
    return token->kind != EBB_TOKEN_NONE && ebb_words_are_equal(token->text, ebb_word_of(text));
}

bool ebb_token_is_among(const ebb_token *token, const char *words) {
    if (token->kind != EBB_TOKEN_NAME && token->kind != EBB_TOKEN_PUNCTUATOR)
        return false;
    for (ebb_word word = ebb_next_word(&words); word.length > 0; word = ebb_next_word(&words)) {
        ebb_word compared = token->text;
        if (word.length > 1 && word.start[word.length - 1] == '*' &&
            compared.length >= --word.length)
            compared.length = word.length;
        if (ebb_words_are_equal(compared, word))
            return true;
    }
    return false;
}

bool ebb_token_is_plain_name(const ebb_token *token) {
    return token->kind == EBB_TOKEN_NAME &&
           !ebb_token_is_among(token, "return else do case goto sizeof");
}

char *ebb_spell(ebb_region *region, ebb_span tokens, bool for_string) {
    size_t size = 1;
    EBB_EACH_TOKEN (token, tokens)
        size += 2 * (size_t)token->text.length + 1;
    char *text = ebb_region_take(region, size);
    char *end = text;
    EBB_EACH_TOKEN (token, tokens) {
        const bool is_literal =
            token->kind == EBB_TOKEN_STRING || token->kind == EBB_TOKEN_CHARACTER;
        if (token->follows_space && token > tokens.first)
            *end++ = ' ';
        for (const char *c = token->text.start; c < token->text.start + token->text.length; c++) {
            if (for_string && is_literal && (*c == '"' || *c == '\\'))
                *end++ = '\\';
            *end++ = *c;
        }
    }
    return text;
}

/* While a bracket is open, its partner leads back to the one around it. */
void ebb_pair_brackets(ebb_span tokens) {
    ebb_token *open = NULL;
    EBB_EACH_TOKEN (token, tokens) {
        token->partner = 0;
        if (ebb_token_is_among(token, "( [ {")) {
            token->partner = open ? (int)(open - token) : 0;
            open = token;
        } else if (open && ebb_token_is_among(token, ") ] }")) {
            ebb_token *outer = open->partner ? ebb_partner(open) : NULL;
            open->partner = (int)(token - open);
            token->partner = -open->partner;
            open = outer;
        }
    }
    while (open) {
        ebb_token *outer = open->partner ? ebb_partner(open) : NULL;
        open->partner = 0;
        open = outer;
    }
}
