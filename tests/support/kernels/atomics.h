/* Every atomic for every type, on an array and on shared memory. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("kernels/atomics.h");

enum {
    ADDED,
    LEAST,
    GREATEST,
    EXCHANGED,
    CLAIMED,
    CELLS
};

#define CONTENDERS 64

/* Each contender has a number from 1 up, and notes the old values that it is given. */
#define CONTEND(cells, olds, who, number)                                                 \
    ebb_at(olds, who, ADDED) = ebb_atomic_add(ebb_at(cells, ADDED), 1);                   \
    ebb_at(olds, who, LEAST) = ebb_atomic_min(ebb_at(cells, LEAST), number);              \
    ebb_at(olds, who, GREATEST) = ebb_atomic_max(ebb_at(cells, GREATEST), number);        \
    ebb_at(olds, who, EXCHANGED) = ebb_atomic_exchange(ebb_at(cells, EXCHANGED), number); \
    ebb_at(olds, who, CLAIMED) = ebb_atomic_compare_swap(ebb_at(cells, CLAIMED), 0, number)

#define DEFINE_CONTESTS(T)                                                               \
    EBB_KERNEL(contend_##T, (i), EBB_ARRAY(T, 1) cells, EBB_ARRAY(T, 2) olds) {          \
        CONTEND(cells, olds, i, i + 1);                                                  \
    }                                                                                    \
    EBB_GROUP_KERNEL(contend_in_group_##T, (group), (CONTENDERS), EBB_ARRAY(T, 1) cells, \
                     EBB_ARRAY(T, 2) olds, EBB_SHARED(T, CELLS) copies) {                \
        EBB_EACH_ITEM (i) {                                                              \
            if (i < CELLS)                                                               \
                ebb_at(copies, i) = ebb_at(cells, i);                                    \
        }                                                                                \
        EBB_EACH_ITEM (i) {                                                              \
            CONTEND(copies, olds, group + i, i + 1);                                     \
        }                                                                                \
        EBB_EACH_ITEM (i) {                                                              \
            if (i < CELLS)                                                               \
                ebb_at(cells, i) = ebb_at(copies, i);                                    \
        }                                                                                \
    }                                                                                    \
    struct end_of_contests

DEFINE_CONTESTS(int32_t);
DEFINE_CONTESTS(uint32_t);
DEFINE_CONTESTS(float);
DEFINE_CONTESTS(int64_t);
DEFINE_CONTESTS(uint64_t);
#if EBB_HAS_F64
DEFINE_CONTESTS(double);
#endif

/* Where comparing bits, or reading a sign wrongly, would give another answer. */
EBB_KERNEL(meet_edges, (i), EBB_ARRAY(int32_t, 1) signs, EBB_ARRAY(uint32_t, 1) words,
           EBB_ARRAY(float, 1) reals) {
    ebb_atomic_min(ebb_at(signs, 0), -5 - i);
    ebb_atomic_max(ebb_at(signs, 1), -5 - i);
    ebb_atomic_max(ebb_at(words, 0), UINT32_MAX - i);
    ebb_atomic_add(ebb_at(words, 1), UINT32_MAX);
    ebb_atomic_min(ebb_at(reals, 0), -0.5F * (float)i);
    ebb_atomic_max(ebb_at(reals, 1), i == 1 ? NAN : 7);
    ebb_atomic_add(ebb_at(reals, 2), i == 1 ? NAN : 7);
    ebb_atomic_compare_swap(ebb_at(reals, 3), -0.0F, 9);
}
