/* Fills and copies know nothing of types. They move *words* of 1 to 16 bytes. */
#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/copy/kernels.h");

#include "builtin/elements.h"

typedef struct {
    uint64_t halves[2];
} widest_word;
EBB_DEFINE_ELEMENT(widest_word);

#define TILE 16

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */

#define THE_WORD(read) word

/* A transposing copy goes through a tile in shared memory, so that its reads and its writes both
 * run along rows. `a` has its last two axes swapped. The tile's spare column puts the elements of a
 * column in different banks of a GPU's memory. */
#define KERNELS_FOR(T)                                                                     \
    EBB_KERNEL(fill_##T, (i, j, k), VIEW(T) out, int in_packs, EBB_VALUE(T) word) {        \
        MAP(T, out, T, , THE_WORD);                                                        \
    }                                                                                      \
    EBB_KERNEL(copy_##T, (i, j, k), VIEW(T) out, const VIEW(T) a, int in_packs) {          \
        MAP(T, out, T, , OF_A);                                                            \
    }                                                                                      \
    EBB_GROUP_KERNEL(transpose_##T, (i, tile_row, tile_column), (TILE, TILE), VIEW(T) out, \
                     const VIEW(T) a, int in_packs, EBB_SHARED(T, TILE, TILE + 1) tile) {  \
        FIND_OUTER_PLACE(out);                                                             \
        const int64_t top = tile_row * TILE, left = tile_column * TILE;                    \
        const int64_t rows = out.dims[4] - top, columns = out.dims[5] - left;              \
        const bool is_whole = rows >= TILE && columns >= TILE;                             \
        (void)in_packs;                                                                    \
        EBB_EACH_ITEM (column, row) {                                                      \
            if (is_whole || (row < rows && column < columns))                              \
                ebb_at(tile, column, row) = AT(a, left + column, top + row);               \
        }                                                                                  \
        EBB_EACH_ITEM (row, column) {                                                      \
            if (is_whole || (row < rows && column < columns))                              \
                AT(out, top + row, left + column) = ebb_at(tile, column, row);             \
        }                                                                                  \
    }

/* NOLINTEND(bugprone-macro-parentheses) */

KERNELS_FOR(uint8_t)
KERNELS_FOR(uint16_t)
KERNELS_FOR(uint32_t)
KERNELS_FOR(uint64_t)
KERNELS_FOR(widest_word)

/* For elements that are not one word. */
typedef struct {
    int32_t size;
    uint8_t bytes[256];
} long_element;

EBB_KERNEL(fill_bytes, (i, j, k), VIEW(uint8_t) out, int in_packs,
           EBB_VALUE(long_element) element) {
    FIND_OUTER_PLACE(out);
    (void)in_packs;
    AT(out, j, k) = element.bytes[k % element.size];
}
