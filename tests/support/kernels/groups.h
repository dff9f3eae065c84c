/* Group kernels that are right, and some that are refused. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE("kernels/groups.h");

/* Each item takes the number of the item opposite it in its group. */
EBB_GROUP_KERNEL(mirror, (a, b, c), (2, 3, 5), EBB_ARRAY(int32_t, 3) out,
                 EBB_SHARED(int32_t, 2, 3, 5) numbers) {
    EBB_EACH_ITEM (i, j, k) {
        ebb_at(numbers, i, j, k) = (int32_t)((a * 2 + i) * 10000 + (b * 3 + j) * 100 + c * 5 + k);
    }
    EBB_EACH_ITEM (i, j, k) {
        ebb_at(out, a * 2 + i, b * 3 + j, c * 5 + k) = ebb_at(numbers, 1 - i, 2 - j, 4 - k);
    }
}

#define SCAN_ITEMS 32

/* Running sums of each row, by doubling. The body reads shared memory between the blocks. */
EBB_GROUP_KERNEL(scan_rows, (row), (SCAN_ITEMS), EBB_ARRAY(int32_t, 2) x,
                 EBB_ARRAY(int32_t, 1) totals, EBB_SHARED(int32_t, SCAN_ITEMS) sums) {
    EBB_PER_ITEM(int32_t, kept[2]);
    EBB_EACH_ITEM (i) {
        ebb_at(sums, i) = ebb_mine(kept[0]) = ebb_at(x, row, i);
    }
    for (int gap = 1; gap < SCAN_ITEMS; gap *= 2) {
        EBB_EACH_ITEM (i) {
            ebb_mine(kept[1]) = 0;
            if (i < gap)
                continue;
            ebb_mine(kept[1]) = ebb_at(sums, i - gap);
        }
        EBB_EACH_ITEM (i)
            ebb_at(sums, i) += ebb_mine(kept[1]);
    }
    const int32_t total = ebb_at(sums, SCAN_ITEMS - 1);
    EBB_EACH_ITEM (i) {
        ebb_at(x, row, i) = ebb_at(sums, i) - ebb_mine(kept[0]);
        ebb_at(sums, i) = -1;
        if (i != 3)
            break;
        ebb_at(totals, row) = total;
    }
}

static inline int64_t first_of(const EBB_ARRAY(int64_t, 2) x, int64_t row) {
    return ebb_at(x, row, 0);
}

#define COUNT_UP                    \
    EBB_EACH_ITEM (i) {             \
        if (i == 0)                 \
            ebb_at(x, row, 0) += 1; \
    }

/* Each way of reading outside a block is followed by a block that changes what was read. */
EBB_GROUP_KERNEL(read_between_blocks, (row), (2), EBB_ARRAY(int64_t, 2) x) {
    const __typeof__(ebb_at(x, row, 0)) *first = &ebb_at(x, row, 0);
    int64_t digits = 0;
    COUNT_UP
    digits = 10 * digits + *first;
    COUNT_UP
    digits = 10 * digits + first[0];
    COUNT_UP
    for (int turn = 0; turn < 2; turn++) {
        COUNT_UP
        digits = 10 * digits + first_of(x, row);
    }
    if (row < 0) {
        COUNT_UP
    }
    COUNT_UP
    while (ebb_at(x, row, 0) < 7) {
        COUNT_UP
    }
    EBB_EACH_ITEM (i)
        ebb_at(x, row, 1 + i) = digits;
}

EBB_GROUP_KERNEL(read_and_jump_past_block, (row), (2), EBB_ARRAY(int64_t, 2) x) {
    int64_t seen = 0;
    for (;;) {
        seen = ebb_at(x, row, 0);
        if (row >= 0)
            break;
        COUNT_UP
    }
    COUNT_UP
    EBB_EACH_ITEM (i)
        ebb_at(x, row, 1 + i) = seen;
}

/* It needs two blocks, and has one. */
EBB_GROUP_KERNEL(swap_without_barrier, (row), (2), EBB_ARRAY(int32_t, 2) out,
                 EBB_SHARED(int32_t, 2) pair) {
    EBB_EACH_ITEM (i) {
        ebb_at(pair, i) = 7;
        ebb_at(out, row, i) = ebb_at(pair, 1 - i);
    }
}

#define FILL_ONE(out)                          \
    EBB_EACH_ITEM (i, j) {                     \
        ebb_at(out, group) = (int32_t)(i + j); \
    }

EBB_GROUP_KERNEL(too_many_items, (group), (256, 256), EBB_ARRAY(int32_t, 1) out){FILL_ONE(out)}

EBB_GROUP_KERNEL(too_much_shared, (group), (1, 1), EBB_ARRAY(int32_t, 1) out,
                 EBB_SHARED(int32_t, 1024, 4096) huge) {
    (void)huge;
    FILL_ONE(out)
}

EBB_GROUP_KERNEL(writes_outside, (group), (2), EBB_ARRAY(int32_t, 1) out) {
    ebb_at(out, group) += 1;
}

EBB_GROUP_KERNEL(returns_inside, (group), (2), EBB_ARRAY(int32_t, 1) out) {
    EBB_EACH_ITEM (i) {
        if (i == 1)
            return;
        ebb_at(out, group) = 1;
    }
}

EBB_GROUP_KERNEL(assigns_outer_variable, (group), (2), EBB_ARRAY(int32_t, 1) out) {
    int32_t count = 0;
    EBB_EACH_ITEM (i) {
        count++;
        ebb_at(out, group) = count;
    }
}

EBB_GROUP_KERNEL(assigns_outer_variable_after_using_it, (group), (2), EBB_ARRAY(int32_t, 1) out) {
    int64_t next = group;
    EBB_EACH_ITEM (i) {
        int64_t twice = 2 * next;
        ebb_at(out, next) = (int32_t)twice;
        next++;
    }
}

EBB_GROUP_KERNEL(shares_in_its_body, (group), (2), EBB_ARRAY(int32_t, 1) out) {
    EBB_SHARED(int32_t, 2) both;
    EBB_EACH_ITEM (i) {
        ebb_at(out, group) = (int32_t)sizeof both;
    }
}
