#include "pool/entries.h"

#include "allocator/budget.h"
#include "base/error.h"
#include "device/lifetime.h"
#include "pool/frames.h"

#include <stdlib.h>

/* Mode check warns of a scope that has this many arrays from one call site. */
#define LEAST_GATHERED 2000
#define MOST_SITES_IN_A_LOOP 256

static void push(ebb_entry **list, ebb_entry *entry) {
    entry->next = *list;
    *list = entry;
}

static ebb_entry *pop(ebb_entry **list) {
    ebb_entry *entry = *list;
    *list = entry->next;
    return entry;
}

static bool is_for_a_scope(const ebb_entry *entry) {
    return entry->record.array.dtype == 0;
}

static bool belongs_to_innermost(const ebb_stack *stack, const ebb_entry *entry) {
    return entry && entry->record.array.internal_lifetime == &stack->inlined.top->lifetime;
}

ebb_status ebb_entries_draft(ebb_stack *stack, ebb_mode mode, ebb_dtype dtype, const char *site,
                             ebb_entry **entry) {
    ebb_entry *made = stack->spare_entries ? pop(&stack->spare_entries) : malloc(sizeof *made);
    if (!made)
        return ebb_fail_host_memory();
    made->start = 0;
    made->gathered = 0;
    made->own_block = *ebb_stack_empty_block(stack);
    ebb_status status = ebb_record_draft(&made->record, ebb_stack_core(stack), mode, dtype, site);
    if (status == EBB_OK)
        *entry = made;
    else
        push(&stack->spare_entries, made);
    return status;
}

/* A loop's body acquires at a few sites in turn, so the last array from this one is near. */
static size_t count_gathered(const ebb_stack *stack, const ebb_tally *site) {
    const ebb_entry *entry = stack->entries;
    for (int i = 0; i < MOST_SITES_IN_A_LOOP && belongs_to_innermost(stack, entry); i++) {
        if (!is_for_a_scope(entry) && entry->record.tracked.site == site)
            return entry->gathered;
        entry = entry->next;
    }
    return 0;
}

static void warn_if_gathering(const ebb_stack *stack, ebb_entry *added) {
    ebb_tally *site = added->record.tracked.site;
    added->gathered = count_gathered(stack, site) + 1;
    if (added->gathered < LEAST_GATHERED || site->was_warned_of)
        return;
    site->was_warned_of = true;
    fprintf(stderr,
            "ebbpool: warning: the scope opened at %s has gathered %d arrays from %s, and frees "
            "none until it closes. If each is needed for one turn of a loop, open the scope "
            "inside the loop. Give a container of nodes a cache\n",
            ebb_entries_scope_site(stack).chars, LEAST_GATHERED, site->site);
}

void ebb_entries_add(ebb_stack *stack, ebb_entry *entry) {
    if (entry->record.mode == EBB_MODE_CHECK)
        warn_if_gathering(stack, entry);
    ebb_record_commit(&entry->record, ebb_stack_core(stack));
    ebb_lifetime_flag(&stack->inlined.top->lifetime, EBB_LIFETIME_SLOW_REWIND);
    push(&stack->entries, entry);
}

void ebb_entries_note_scope(ebb_stack *stack, const char *site) {
    ebb_internal_lifetime *lifetime = &stack->inlined.top->lifetime;
    ebb_lifetime_flag(lifetime, EBB_LIFETIME_SLOW_REWIND);
    ebb_entry *entry;
    if (ebb_entries_draft(stack, EBB_MODE_FAST, 0, NULL, &entry) != EBB_OK)
        return;
    entry->record.array = (ebb_array){.internal_lifetime = lifetime};
    entry->opened_at = ebb_site_from(site);
    push(&stack->entries, entry);
}

ebb_entry *ebb_entries_newest_array(const ebb_stack *stack) {
    for (ebb_entry *entry = stack->entries; belongs_to_innermost(stack, entry); entry = entry->next)
        if (entry->record.bytes > 0)
            return entry;
    return NULL;
}

ebb_site ebb_entries_scope_site(const ebb_stack *stack) {
    for (const ebb_entry *entry = stack->entries; belongs_to_innermost(stack, entry);
         entry = entry->next)
        if (is_for_a_scope(entry))
            return entry->opened_at;
    return ebb_site_from(NULL);
}

static ebb_ending ending_by(ebb_site scope) {
    return (ebb_ending){"the scope opened at ", scope,
                        "Acquire it from a scope that lasts long enough, or use ebb_array_create"};
}

static void retire(ebb_stack *stack, ebb_entry *entry, const ebb_ending *ending) {
    ebb_record_release(&entry->record, ebb_stack_core(stack), &stack->state->on_stream, ending);
    stack->unpooled_bytes -= entry->own_block.size;
    push(entry->own_block.size > 0 ? &stack->dead_entries : &stack->spare_entries, entry);
}

void ebb_entries_discard(ebb_stack *stack, ebb_entry *entry) {
    ebb_ending ending = ending_by(ebb_site_from(NULL));
    retire(stack, entry, &ending);
}

void ebb_entries_remove(ebb_stack *stack, ebb_entry *entry, const ebb_ending *ending) {
    ebb_entry **slot = &stack->entries;
    while (*slot != entry)
        slot = &(*slot)->next;
    retire(stack, pop(slot), ending);
}

void ebb_entries_close_scope(ebb_stack *stack) {
    if (!belongs_to_innermost(stack, stack->entries))
        return;
    bool checks = ebb_stack_core(stack)->policy.mode == EBB_MODE_CHECK;
    ebb_ending ending = ending_by(checks ? ebb_entries_scope_site(stack) : (ebb_site){""});
    while (belongs_to_innermost(stack, stack->entries))
        retire(stack, pop(&stack->entries), &ending);
}

const ebb_internal_lifetime *ebb_entries_owner(const ebb_stack *stack, const void *pointer) {
    for (const ebb_entry *entry = stack->entries; entry; entry = entry->next) {
        const ebb_array *array = &entry->record.array;
        if (is_for_a_scope(entry))
            continue;
        if ((uintptr_t)pointer - ebb_array_position(array).start < entry->record.bytes)
            return array->internal_lifetime;
    }
    return NULL;
}

void ebb_entries_print(const ebb_stack *stack, FILE *file) {
    for (const ebb_entry *entry = stack->entries; entry; entry = entry->next) {
        const ebb_record *record = &entry->record;
        if (record->tracked.type)
            fprintf(file, "%s (%s), acquired at %s\n", ebb_array_text(&record->array).chars,
                    ebb_bytes_text(record->bytes).chars, record->tracked.site->site);
        else if (is_for_a_scope(entry))
            fprintf(file, "-- scope opened at %s\n", entry->opened_at.chars);
    }
}

ebb_status ebb_entries_release_dead(ebb_stack *stack) {
    if (!stack->dead_entries)
        return EBB_OK;
    EBB_TRY(ebb_budget_check_thawed(ebb_stack_core(stack)));
    EBB_TRY(ebb_block_prepare_release(ebb_stack_stream(stack)));
    while (stack->dead_entries) {
        size_t size = stack->dead_entries->own_block.size;
        EBB_TRY(ebb_block_release(&stack->dead_entries->own_block));
        ebb_budget_count(ebb_stack_core(stack), size, 0);
        push(&stack->spare_entries, pop(&stack->dead_entries));
    }
    return EBB_OK;
}

void ebb_entries_destroy(ebb_stack *stack) {
    while (stack->dead_entries)
        free(pop(&stack->dead_entries));
    while (stack->spare_entries)
        free(pop(&stack->spare_entries));
}
