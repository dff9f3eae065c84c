#include "expr/plan_cache.h"

#include "expr/device_formula.h"
#include "os/thread.h"

#include <stdlib.h>
#include <string.h>

/* A plan's hash picks a set, which is in the order of last use. The plans of long texts are large,
 * so those share a few of the sets. */
#define SETS 128
#define WAYS 8
#define LONG_TEXT 1024
#define SETS_FOR_LONG_TEXTS 8

#define LOG2_KEPT_BY_A_THREAD 7

/* One allocation, which ends in its types, its text, its spellings and any special case. */
typedef struct {
    ebb_plan plan;             /* First, so that the two have one address. */
    int holders;               /* Under EBB_LOCK_LISTS. */
    const void *next_immortal; /* Likewise. NULL unless it is kept for ever. */
    uint64_t hash;
    uint64_t outline;
    const char *text;
    const char *spellings;
    const ebb_case *special;
    uint64_t type_of_out;
    bool spells_text; /* The call has it as a literal, so the spellings show it. */
    uint64_t types[];
} entry;

typedef struct {
    ebb_thread_hook at_exit;
    entry *kept[1 << LOG2_KEPT_BY_A_THREAD];
} thread_table;

static entry *shared[SETS][WAYS];

/* A type's kind leaves these bits free for the rank. */
static inline uint64_t type_of_array(const ebb_array *array) {
    return array->dtype ^ (((unsigned)array->rank + 1) << 4);
}

static inline uint64_t type_of(const ebb_operand *operand) {
    return operand->array ? type_of_array(operand->array) : operand->dtype;
}

/* A new array's type follows from the others. */
static inline uint64_t type_of_out(const ebb_request *request) {
    return request->form == EBB_EVAL_INTO ? type_of_array(request->out) : 0;
}

/* The small facts of a request, in one word. */
static inline uint64_t outline_of(const ebb_request *request) {
    const ebb_internal_call *call = request->call;
    return (uint64_t)call->spellings_length << 16 | (unsigned)call->count << 4 |
           (unsigned)request->form << 1 | request->has_list_of_names;
}

EBB_INTERNAL_INLINE bool is_for_usual_case(const entry *known, const ebb_request *request) {
    const ebb_internal_call *call = request->call;
    if (known->outline != outline_of(request) || known->type_of_out != type_of_out(request))
        return false;
    for (int i = 0; i < call->count; i++)
        if (known->types[i] != type_of(&call->operands[i]))
            return false;
    return (known->spells_text || strcmp(known->text, call->text) == 0) &&
           memcmp(known->spellings, call->spellings, call->spellings_length) == 0;
}

static bool is_for(const entry *known, const ebb_request *request, uint64_t hash) {
    return known && known->hash == hash && !known->special == !request->special &&
           is_for_usual_case(known, request) &&
           (!known->special || memcmp(known->special, request->special, sizeof(ebb_case)) == 0);
}

static uint64_t mixed(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * EBB_HASH_MULTIPLIER;
    return hash ^ hash >> 32;
}

static uint64_t mixed_with_bytes(uint64_t hash, const void *bytes, size_t count) {
    for (size_t i = 0; i < count; i += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + i, ebb_smaller(count - i, sizeof word));
        hash = mixed(hash, word);
    }
    return hash;
}

static uint64_t hash_of(const ebb_request *request, size_t text_length) {
    const ebb_internal_call *call = request->call;
    uint64_t hash = mixed_with_bytes(type_of_out(request), call->text, text_length);
    hash = mixed_with_bytes(hash, call->spellings, call->spellings_length);
    for (int i = 0; i < call->count; i++)
        hash = mixed(hash, type_of(&call->operands[i]));
    return request->special ? mixed_with_bytes(hash, request->special, sizeof(ebb_case)) : hash;
}

static void destroy(entry *unused) {
    ebb_free_device_formula(unused->plan.device_formula);
    ebb_free_plan(&unused->plan);
    free(unused);
}

void ebb_release_plan(ebb_plan *plan) {
    entry *held = (entry *)plan;
    if (!held)
        return;
    ebb_lock(EBB_LOCK_LISTS);
    const bool was_last = --held->holders == 0;
    ebb_unlock(EBB_LOCK_LISTS);
    if (was_last)
        destroy(held);
}

void ebb_keep_plan_for_ever(ebb_plan *plan) {
    static const void *immortals = &immortals; /* A list, so that no checker sees a leak. */
    entry *kept = (entry *)plan;
    ebb_lock(EBB_LOCK_LISTS);
    if (!kept->next_immortal) {
        kept->holders++;
        kept->next_immortal = immortals;
        immortals = kept;
    }
    ebb_unlock(EBB_LOCK_LISTS);
}

static ebb_status make_entry(const ebb_request *request, size_t text_length, uint64_t hash,
                             entry **out) {
    const ebb_internal_call *call = request->call;
    const size_t types_size = (size_t)call->count * sizeof(uint64_t),
                 case_size = request->special ? sizeof(ebb_case) : 0;
    entry *made =
        malloc(sizeof *made + types_size + text_length + 1 + call->spellings_length + case_size);
    if (!made)
        return ebb_fail_host_memory();
    char *text = (char *)made->types + types_size, *spellings = text + text_length + 1;
    *made = (entry){.holders = 2,
                    .hash = hash,
                    outline_of(request),
                    memcpy(text, call->text, text_length + 1),
                    memcpy(spellings, call->spellings, call->spellings_length),
                    request->special
                        ? memcpy(spellings + call->spellings_length, request->special, case_size)
                        : NULL,
                    type_of_out(request)};
    for (int i = 0; i < call->count; i++)
        made->types[i] = type_of(&call->operands[i]);
    made->spells_text = !request->has_list_of_names && call->spellings_length > text_length + 2 &&
                        spellings[0] == '"' && memcmp(spellings + 1, text, text_length) == 0 &&
                        memcmp(spellings + 1 + text_length, "\",", 2) == 0;
    const ebb_status status = ebb_make_plan(&made->plan, request);
    if (status == EBB_OK)
        *out = made;
    else
        destroy(made);
    return status;
}

/* Gives the entry that was in that way. */
static entry *put_first(entry *set[], int way, entry *first) {
    entry *replaced = set[way];
    for (; way > 0; way--)
        set[way] = set[way - 1];
    set[0] = first;
    return replaced;
}

/* Two threads may make the same plan at once. One of the two is then never found again. */
ebb_status ebb_hold_plan(const ebb_request *request, ebb_plan **plan) {
    const char *text = request->call->text;
    const size_t length = strnlen(text, EBB_MOST_CHARACTERS + 1);
    if (length > EBB_MOST_CHARACTERS)
        return ebb_fail_at(
            text, (ebb_span){0}, EBB_ERROR_ARGUMENT,
            "its text is longer than the limit of %d bytes. Split it into several calls",
            EBB_MOST_CHARACTERS);
    const uint64_t hash = hash_of(request, length);
    entry **set = shared[hash % (length > LONG_TEXT ? SETS_FOR_LONG_TEXTS : SETS)], *found = NULL;
    ebb_lock(EBB_LOCK_LISTS);
    for (int way = 0; !found && way < WAYS; way++) {
        if (is_for(set[way], request, hash)) {
            found = put_first(set, way, set[way]);
            found->holders++;
        }
    }
    ebb_unlock(EBB_LOCK_LISTS);
    if (!found) {
        EBB_TRY(make_entry(request, length, hash, &found));
        ebb_lock(EBB_LOCK_LISTS);
        entry *dropped = put_first(set, WAYS - 1, found);
        ebb_unlock(EBB_LOCK_LISTS);
        ebb_release_plan((ebb_plan *)dropped);
    }
    *plan = &found->plan;
    return EBB_OK;
}

static void drop_table(ebb_thread_hook *hook) {
    thread_table *table = (thread_table *)hook;
    for (size_t i = 0; i < EBB_COUNT_OF(table->kept); i++)
        ebb_release_plan((ebb_plan *)table->kept[i]);
    free(table);
}

/* The addresses tell most calls apart, and the first type most uses of one call. */
static inline entry **kept_for(thread_table *table, const ebb_request *request) {
    const ebb_internal_call *call = request->call;
    const uint64_t key = (uintptr_t)call->text + outline_of(request) +
                         (request->has_list_of_names ? 0 : (uintptr_t)call->spellings * 4) +
                         (call->count > 0 ? type_of(call->operands) : 0);
    return &table->kept[key * EBB_HASH_MULTIPLIER >> (64 - LOG2_KEPT_BY_A_THREAD)];
}

ebb_plan *ebb_recall_plan(const ebb_request *request) {
    thread_table *table = (thread_table *)ebb_find_thread_hook(drop_table);
    entry *known = table ? *kept_for(table, request) : NULL;
    return known && request->call->text && is_for_usual_case(known, request) ? &known->plan : NULL;
}

ebb_status ebb_find_plan(const ebb_request *request, ebb_plan **plan) {
    thread_table *table = (thread_table *)ebb_find_thread_hook(drop_table);
    if (!table) {
        table = calloc(1, sizeof *table);
        if (!table || !ebb_at_thread_exit(&table->at_exit, drop_table)) {
            free(table);
            return ebb_fail_host_memory();
        }
    }
    EBB_TRY(ebb_hold_plan(request, plan));
    entry **kept = kept_for(table, request);
    ebb_release_plan((ebb_plan *)*kept);
    *kept = (entry *)*plan;
    return EBB_OK;
}
