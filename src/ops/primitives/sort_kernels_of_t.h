/* A device's merge sort for keys of the size of T. Included once for each. */
EBB_KERNEL_FILE(EBB_ROOT "src/ops/primitives/sort_kernels_of_t.h");

/* Cuts the lines into runs of 2^run_bits slots, and sorts each by Batcher's bitonic network. A tile
 * takes as many runs as fit, of several lines if those are short. A tie goes to the earlier slot,
 * which makes the sort stable, and keeps the slots beyond a line's end last. */
EBB_GROUP_KERNEL(OF_T(sort_tiles), (band, part), (SORT_ITEMS), EBB_ARRAY(T, 2) ranks,
                 EBB_ARRAY(uint32_t, 2) positions, const EBB_ARRAY(T, 2) keys,
                 EBB_VALUE(ebb_key_order) order, int32_t run_bits, EBB_SHARED(T, TILE) tile,
                 EBB_SHARED(uint16_t, TILE) origins) {
    const int run = 1 << run_bits;
    const int64_t top = band * (TILE >> run_bits), first = part * TILE;
    EBB_EACH_ITEM (item) {
        EACH_OWN_SLOT(slot, TILE) {
            const int64_t line = top + (slot >> run_bits), i = first + (slot & (run - 1));
            const bool is_inside = line < keys.dims[0] && i < keys.dims[1];
            IN_TILE(slot) =
                (T)(is_inside ? ebb_rank_of_key(ebb_at(keys, line, i), order) : UINT64_MAX);
            ebb_at(origins, slot) = (uint16_t)(slot & (run - 1));
        }
    }
    for (int merged = 2; merged <= run; merged *= 2) {
        for (int distance = merged / 2; distance > 0; distance /= 2) {
            EBB_EACH_ITEM (item) {
                EACH_OWN_SLOT(pair, TILE / 2) {
                    const int low = pair + (pair & -distance);
                    const int high = low ^ (2 * distance == merged ? merged - 1 : distance);
                    const T a = IN_TILE(low), b = IN_TILE(high);
                    const uint16_t of_a = ebb_at(origins, low), of_b = ebb_at(origins, high);
                    const bool swaps = (a > b) | ((a == b) & (of_a > of_b));
                    IN_TILE(low) = swaps ? b : a;
                    IN_TILE(high) = swaps ? a : b;
                    ebb_at(origins, low) = swaps ? of_b : of_a;
                    ebb_at(origins, high) = swaps ? of_a : of_b;
                }
            }
        }
    }
    EBB_EACH_ITEM (item) {
        EACH_OWN_SLOT(slot, TILE) {
            const int64_t line = top + (slot >> run_bits), i = first + (slot & (run - 1));
            if (line < keys.dims[0] && i < keys.dims[1]) {
                ebb_at(ranks, line, i) = IN_TILE(slot);
                ebb_at(positions, line, i) = (uint32_t)(first + ebb_at(origins, slot));
            }
        }
    }
}

/* Merges pairs of sorted runs, whose length is a power of two. A group makes one tile of the
 * result: it finds which part of each run goes there, loads those, and each item merges a few. */
EBB_GROUP_KERNEL(OF_T(merge_runs), (line, part), (SORT_ITEMS), EBB_ARRAY(T, 2) ranks,
                 EBB_ARRAY(uint32_t, 2) positions, const EBB_ARRAY(T, 2) old_ranks,
                 const EBB_ARRAY(uint32_t, 2) old_positions, int64_t run, EBB_SHARED(T, TILE) tile,
                 EBB_SHARED(uint16_t, TILE) origins, EBB_SHARED(int64_t, 2) splits) {
    const int64_t first = part * TILE, left = first & -(2 * run);
    const int64_t right = at_most(left + run, ranks.dims[1]);
    const int64_t end = at_most(right + run, ranks.dims[1]);
    const int count = (int)at_most(end - first, TILE);
    EBB_EACH_ITEM (item) {
        if (item < 2) {
            const int64_t taken = first - left + item * count;
            FIND_SPLIT(int64_t, split, IN_LINE, left, right - left, end - right, taken)
            ebb_at(splits, item) = split;
        }
    }
    /* A slot holds the element at from_left + slot, or else at from_right + slot. */
    const int left_count = (int)(ebb_at(splits, 1) - ebb_at(splits, 0));
    const int64_t from_left = left + ebb_at(splits, 0);
    const int64_t from_right = right + (first - from_left) - left_count;
    EBB_EACH_ITEM (item) {
        EACH_OWN_SLOT(slot, count)
        IN_TILE(slot) = IN_LINE((slot < left_count ? from_left : from_right) + slot);
    }
    EBB_EACH_ITEM (item) {
        const int start = (int)at_most(item * OWN_SLOTS, count);
        FIND_SPLIT(int, a, IN_TILE, 0, left_count, count - left_count, start)
        int b = left_count + start - a;
        for (int slot = start; slot < start + OWN_SLOTS && slot < count; slot++) {
            const bool takes_left = b == count || (a < left_count && IN_TILE(a) <= IN_TILE(b));
            ebb_at(origins, slot) = (uint16_t)(takes_left ? a : b);
            a += takes_left;
            b += !takes_left;
        }
    }
    EBB_EACH_ITEM (item) {
        EACH_OWN_SLOT(slot, count) {
            const int origin = ebb_at(origins, slot);
            ebb_at(ranks, line, first + slot) = IN_TILE(origin);
            ebb_at(positions, line, first + slot) = ebb_at(
                old_positions, line, (origin < left_count ? from_left : from_right) + origin);
        }
    }
}

#undef T
