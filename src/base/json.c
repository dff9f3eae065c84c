#include "base/json.h"

#include "os/sizes.h"

#include <stdbool.h>
#include <stdint.h>

/* The length of the UTF-8 character that the text starts with, or 0 if it starts with none. */
static size_t utf8_length(const unsigned char *text) {
    static const uint32_t least_code[] = {0, 0, 0x80, 0x800, 0x10000}; /* By length. */
    if (text[0] < 0x80)
        return 1;
    if (text[0] < 0xc0 || text[0] >= 0xf8)
        return 0;
    size_t length = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;
    uint32_t code = text[0] & 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3fU);
    }
    bool is_surrogate = code >= 0xd800 && code < 0xe000;
    return code >= least_code[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

void ebb_write_json_string(ebb_writer *writer, const void *text) {
    ebb_write(writer, "\"");
    for (const unsigned char *at = text; *at;) {
        size_t length = utf8_length(at);
        if (length == 0 || *at == '"' || *at == '\\' || *at < ' ')
            ebb_write(writer, "\\u%04x", *at);
        else
            ebb_write(writer, "%.*s", (int)length, at);
        at += ebb_larger(length, 1);
    }
    ebb_write(writer, "\"");
}
