#include "text/rename.h"

#include <string.h>

/* Every device has vector types of these, and a user may call an integer type `uint8`. */
#define VECTOR_ELEMENTS "bool char uchar short ushort int uint long ulong half float double quad"
#define VECTOR_WIDTHS "1 2 3 4 8 16"

/* The host's C library may have these too, with the same meaning. */
#define COMMON_TYPES "ushort uint ulong"
#define COMMON_FUNCTIONS "exp10 exp10f j0 j0f j1 j1f jn jnf y0 y0f y1 y1f yn ynf sincos sincosf"

typedef struct usage {
    struct usage *next;
    ebb_token *first;
    bool is_declared;
} usage;

static bool is_vector_type(const ebb_token *name) {
    ebb_token element = *name;
    while (element.text.length > 0 &&
           strchr("0123456789", element.text.start[element.text.length - 1]))
        element.text.length--;
    const ebb_token width = {
        {name->text.start + element.text.length, name->text.length - element.text.length},
        .kind = EBB_TOKEN_NAME};
    return ebb_token_is_among(&width, VECTOR_WIDTHS) &&
           ebb_token_is_among(&element, VECTOR_ELEMENTS);
}

/* A name that the code only calls, or only uses as one of the common types, is not its own. */
static bool shows_declaration(const ebb_outline *outline, const ebb_token *name) {
    const bool follows_type =
        ebb_token_is_plain_name(name - 1) &&
        !ebb_token_is_among(name - 1,
                            "const volatile static inline typedef EBB_CONSTANT EBB_LOCAL");
    if (ebb_token_is_among(name, COMMON_TYPES))
        return follows_type;
    return follows_type || !ebb_token_is(name + 1, "(") || ebb_helper_called_at(outline, name);
}

static usage *find_usages(const ebb_outline *outline) {
    ebb_name_table by_name = {0};
    usage *latest = NULL;
    EBB_EACH_PART (part, outline) {
        EBB_EACH_TOKEN (token, part->tokens) {
            if (token->kind != EBB_TOKEN_NAME)
                continue;
            usage *used = ebb_names_add(outline->code.region, &by_name, token->text, sizeof *used);
            if (!used->first) {
                *used = (usage){latest, token, false};
                latest = used;
            }
            used->is_declared = used->is_declared || shows_declaration(outline, token);
        }
    }
    return latest;
}

static void write_renamings(ebb_writer *writer, const void *subject) {
    ebb_write(writer, "\n");
    for (const usage *used = subject; used; used = used->next)
        if (used->is_declared)
            ebb_write(writer, "#undef %.*s\n#define %.*s user_%.*s\n", EBB_SPELLING(used->first),
                      EBB_SPELLING(used->first), EBB_SPELLING(used->first));
}

/* A device's own function may be called on purpose, but only by code that knows of devices.
 * Anywhere else the host has another `max`, say, from a file that devices do not see. */
const char *ebb_rename(const ebb_outline *outline, const ebb_dialect *dialect) {
    const ebb_code *code = &outline->code;
    usage *usages = find_usages(outline);
    for (usage *used = usages; used; used = used->next) {
        ebb_token *name = used->first;
        if (!is_vector_type(name) && !ebb_token_is_among(name, dialect->reserved))
            used->is_declared = false;
        else if (!used->is_declared && !code->speaks_of_devices &&
                 !ebb_token_is_among(name, COMMON_TYPES " " COMMON_FUNCTIONS))
            *name = ebb_refusal(
                code->region, name,
                "no kernel file defines %.*s, and the device has one of its own. Define it in a "
                "kernel file, or declare the macro with EBB_KERNEL_SETTING",
                EBB_SPELLING(name));
    }
    return ebb_region_write(code->region, write_renamings, usages);
}
