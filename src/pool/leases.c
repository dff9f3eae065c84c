#include "pool/leases.h"

#include "base/error.h"
#include "device/lifetime.h"

#include <stdlib.h>

/* Reused but never freed, as dead arrays still read the lifetime. */
struct ebb_lease {
    ebb_internal_lifetime lifetime; /* First, so that an array's lifetime leads to its lease. */
    ebb_internal_lifetime *scope;
    ebb_internal_vacancy vacancy; /* Of the array that this lease's first array replaced. */
    ebb_lease *next;
};

static ebb_lease *retired_leases; /* Under EBB_LOCK_LISTS. */

static ebb_lease *lease_of(const ebb_array *array) {
    const uint64_t kind = array->internal_generation & (EBB_LIFETIME_OWNED | EBB_LIFETIME_LEASED);
    return kind == EBB_LIFETIME_LEASED ? (ebb_lease *)array->internal_lifetime : NULL;
}

static ebb_lease *move_first(ebb_lease **from, ebb_lease **to) {
    ebb_lease *moved = *from;
    *from = moved->next;
    moved->next = *to;
    return *to = moved;
}

ebb_status ebb_leases_reserve(ebb_stack *stack) {
    if (stack->spare_leases)
        return EBB_OK;
    ebb_lock(EBB_LOCK_LISTS);
    stack->spare_leases = retired_leases ? move_first(&retired_leases, &stack->spare_leases)
                                         : calloc(1, sizeof *stack->spare_leases);
    ebb_unlock(EBB_LOCK_LISTS);
    return stack->spare_leases ? EBB_OK : ebb_fail_host_memory();
}

void ebb_leases_retire(ebb_stack *stack) {
    while (stack->spare_leases)
        move_first(&stack->spare_leases, &retired_leases);
}

static void tie(ebb_array *array, ebb_lease *lease) {
    array->internal_lifetime = &lease->lifetime;
    array->internal_generation = lease->lifetime.generation | EBB_LIFETIME_LEASED;
}

void ebb_leases_grant(ebb_stack *stack, ebb_array *array) {
    ebb_lease *lease = move_first(&stack->spare_leases, &stack->leases);
    lease->scope = &stack->inlined.top->lifetime;
    tie(array, lease);
}

void ebb_leases_replace(ebb_stack *stack, const ebb_array *old, ebb_array *resized) {
    ebb_lease *lease = lease_of(old);
    if (lease) {
        ebb_lifetime_end(&lease->lifetime);
        tie(resized, lease);
        return;
    }
    ebb_leases_grant(stack, resized);
    lease = stack->leases;
    lease->vacancy =
        (ebb_internal_vacancy){lease->scope->vacancies, old->internal_block, old->internal_offset};
    __atomic_store_n(&lease->scope->vacancies, &lease->vacancy, __ATOMIC_RELEASE);
    ebb_lifetime_flag(lease->scope, EBB_INTERNAL_HAS_VACANCIES);
}

void ebb_leases_close_scope(ebb_stack *stack) {
    ebb_internal_lifetime *scope = &stack->inlined.top->lifetime;
    while (stack->leases && stack->leases->scope == scope)
        ebb_lifetime_end(&move_first(&stack->leases, &stack->spare_leases)->lifetime);
    __atomic_store_n(&scope->vacancies, NULL, __ATOMIC_RELAXED);
}

const ebb_internal_lifetime *ebb_lifetime_of_scope(const ebb_array *array) {
    return lease_of(array) ? lease_of(array)->scope : array->internal_lifetime;
}
