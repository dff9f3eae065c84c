/* What is known of each macro, and expanding those that are known.
 *
 * The build and the host's other files define macros too, which the library cannot see. So a name
 * is not just defined or undefined. */
#ifndef EBB_TEXT_MACROS_H
#define EBB_TEXT_MACROS_H

#include "text/tokens.h"

typedef enum {
    EBB_MACRO_UNKNOWN, /* Nothing has told of it. In code it is taken for an ordinary name. */
    EBB_MACRO_UNDEFINED,
    EBB_MACRO_DEFINED,
    EBB_MACRO_DOUBTFUL /* It was changed in a branch that the host may not have taken. */
} ebb_macro_state;

typedef struct ebb_macro {
    ebb_macro_state state;
    bool is_function;
    bool is_variadic;
    bool is_expanding;
    bool is_setting;     /* It is as the host recorded it. */
    int root;            /* The number of the outermost file in which its state was set. */
    ebb_span parameters; /* Their names. */
    ebb_span body;
    int change;              /* The number of the change that set its state. */
    const ebb_token *doubt;  /* The refusal for using a doubtful macro. */
    ebb_visit *guarded_text; /* What was read under `#ifndef` of this name. */
} ebb_macro;

typedef struct {
    ebb_region *region;
    ebb_name_table table;
    int root;
    int counter;
    int changes;
    struct ebb_applied_setting *settings;
} ebb_macros;

/* Never NULL. */
ebb_macro *ebb_macro_named(ebb_macros *macros, ebb_word name);

static inline bool ebb_is_macro_defined(ebb_macros *macros, const char *name) {
    return ebb_macro_named(macros, ebb_word_of(name))->state == EBB_MACRO_DEFINED;
}

void ebb_set_macro_state(ebb_macros *macros, ebb_macro *macro, ebb_macro_state state);

/* Given the tokens that follow `#define`. */
ebb_macro *ebb_define_macro(ebb_macros *macros, ebb_span definition);

/* From now on, the macro is refused wherever it is used. */
void ebb_doubt_macro(ebb_macros *macros, ebb_macro *macro, ebb_token refusal);

/* Adds the tokens to the list, with their macros expanded. In a condition, doubtful names and the
 * operand of `defined` are left as they are. */
void ebb_expand(ebb_macros *macros, ebb_span tokens, bool is_condition, ebb_token_list *expanded);

#endif
