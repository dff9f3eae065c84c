/* Cutting a file's text into tokens. Line splices, comments and literals are understood here
 * alone. */
#ifndef EBB_TEXT_SCAN_H
#define EBB_TEXT_SCAN_H

#include "text/tokens.h"

ebb_span ebb_scan_text(ebb_region *region, const char *text);

/* Sets a token's kind and text. Gives whether the text is just one token. */
bool ebb_scan_one(const char *text, ebb_token *token);

/* Whether the token is the # of one of those directives, as in "if elif". */
bool ebb_starts_directive(const ebb_token *token, const char *names);

/* The first token of the next line. */
ebb_token *ebb_next_line(const ebb_token *token);

#endif
