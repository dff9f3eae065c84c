/* A pointer is left in the caller's object. The twin clears it in each way that the lint accepts.
 *
 * gcc: is stored in .*work|storing the address of local
 */
#include "common.h"

typedef struct {
    int steps;
    double *work;
} domain;

void compute(domain *it);
void clear(double **pointer);
void clear_all(domain *it);

static void release(domain *it) {
    if (it->work) {
        compute(it);
        it->work = NULL;
    }
}

void under_a_test(domain *it) {
    EBB_SCOPE(s);
    it->work = ebb_new(s, double, n);
    compute(it);
#ifdef WRONG
    if (it->steps)
#endif
        release(it);
}

static void forget(double **pointer) {
    if (*pointer)
        *pointer = NULL;
}

void by_a_visible_helper(domain *it) {
    EBB_SCOPE(s);
    it->work = ebb_new(s, double, n);
    compute(it);
    forget(&it->work);
}

void by_address(domain *it) {
    EBB_SCOPE(s);
    it->work = ebb_new(s, double, n);
    compute(it);
    clear(&it->work);
}

void out_of_sight(domain *it) {
    EBB_SCOPE(s);
    it->work = ebb_new(s, double, n); /* ebbpool-lint: accept */
    clear_all(it);
}

/* The lint does not see these, as if they were in another file. */
#ifndef EBB_LINT
void compute(domain *it) {
    it->work[0] = it->steps;
}

void clear(double **pointer) {
    *pointer = NULL;
}

void clear_all(domain *it) {
    it->work = NULL;
}

int main(void) {
    domain it = {0};
    under_a_test(&it);
    by_a_visible_helper(&it);
    by_address(&it);
    out_of_sight(&it);
}
#endif
