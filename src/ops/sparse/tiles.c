/* The CPU's loops for blocks, for several columns, and for complex numbers.
 *
 * A *tile* is the sums that a loop keeps in registers while it walks along a row: a few vectors for
 * each of a few rows of elements. Each shape of tile has its own loop. A window is cut into parts
 * that are as large as some tile, and takes one pass for each part. */
#include "ops/sparse/window.h"

#include "loops/arithmetic.h"

typedef enum {
    ACROSS,  /* The vectors run along the rows of the dense matrix. */
    COMPLEX, /* Likewise. A value's real and imaginary parts have a row of the tile each. */
    ALONG,   /* For one real column: they run along the rows of the block. */
    DIRECTIONS
} direction;

typedef struct {
    direction way;
    size_t rows, vectors;
} tile_shape;

/* The pointers are those of the window, moved to the part's first row and column. */
typedef struct {
    const char *values, *dense;
    char *out;
    size_t length; /* The real numbers that a row of vectors spans. The last two may overlap. */
    size_t depth;  /* The columns of each block that the loop steps through. */
    const ebb_element *beta;
} part;

typedef void tile_loop(const ebb_window *window, const part *own);

/* AVX2 has 16 registers, of which a loop needs four for its operands. */
#define VECTOR_BYTES 32
#define MOST_SUMS 12
#define MOST_ROWS 4
#define MOST_VECTORS 8

/* The loops for one width of vector, by direction, rows less 1, and vectors less 1. */
typedef tile_loop *const tile_table[DIRECTIONS][MOST_ROWS][MOST_VECTORS];

#define NAMED(name) EBB_INTERNAL_JOIN(EBB_INTERNAL_JOIN(name##_, T), EBB_INTERNAL_JOIN(_, WIDTH))
#define INLINE EBB_SPARSE_TARGET EBB_INTERNAL_INLINE

/* In these builds speed is no aim, and a copy for each shape would take long to compile. */
#if !defined(__OPTIMIZE__) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define FOR_EACH_SHAPE EBB_SPARSE_TARGET __attribute__((noinline)) static
#undef UNROLLED
#define UNROLLED
#else
#define FOR_EACH_SHAPE INLINE
#endif

/* The shapes that choose_tile may ask for, as X(direction, rows, vectors). */
#define OF_ANY_HEIGHT(X, way, vectors) \
    X(way, 1, vectors) X(way, 2, vectors) X(way, 3, vectors) X(way, 4, vectors)
#define SCALAR_SHAPES(X) OF_ANY_HEIGHT(X, ACROSS, 1)
#define SHAPES_WITH(X, vectors)       \
    OF_ANY_HEIGHT(X, ACROSS, vectors) \
    OF_ANY_HEIGHT(X, ALONG, vectors) X(COMPLEX, 2, vectors) X(COMPLEX, 4, vectors)
#define NARROW_SHAPES(X) SHAPES_WITH(X, 1) SHAPES_WITH(X, 2)
#define WIDE_SHAPES(X) \
    NARROW_SHAPES(X)   \
    X(ACROSS, 1, 4) X(ACROSS, 2, 4) X(ACROSS, 3, 4) X(ACROSS, 1, 8) X(COMPLEX, 2, 4)

#define DEFINE_LOOP(way, rows, vectors)                                                        \
    EBB_SPARSE_TARGET static void NAMED(way##_##rows##_by_##vectors)(const ebb_window *window, \
                                                                     const part *own) {        \
        NAMED(multiply)(window, own, (tile_shape){way, rows, vectors});                        \
    }
#define LIST_LOOP(way, rows, vectors) \
    [way][(rows)-1][(vectors)-1] = NAMED(way##_##rows##_by_##vectors),

#define T float
#define WIDTH 1
#define SHAPES SCALAR_SHAPES
#include "ops/sparse/tiles_of_t.h"
#define WIDTH 2
#define SHAPES NARROW_SHAPES
#include "ops/sparse/tiles_of_t.h"
#define WIDTH 4
#define SHAPES NARROW_SHAPES
#include "ops/sparse/tiles_of_t.h"
#define WIDTH 8
#define SHAPES WIDE_SHAPES
#include "ops/sparse/tiles_of_t.h"
#undef T

#define T double
#define WIDTH 1
#define SHAPES SCALAR_SHAPES
#include "ops/sparse/tiles_of_t.h"
#define WIDTH 2
#define SHAPES NARROW_SHAPES
#include "ops/sparse/tiles_of_t.h"
#define WIDTH 4
#define SHAPES WIDE_SHAPES
#include "ops/sparse/tiles_of_t.h"
#undef T

/* Gives the loop for the widest tile that fits in *length real numbers, and shortens that length to
 * what the tile spans. */
static tile_loop *choose_tile(size_t real_size, direction way, size_t rows, size_t *length) {
    static tile_table *const tables[2][4] = {
        {&loops_float_1, &loops_float_2, &loops_float_4, &loops_float_8},
        {&loops_double_1, &loops_double_2, &loops_double_4}};
    const bool is_double = real_size == sizeof(double);
    const size_t widest = is_double ? VECTOR_BYTES / sizeof(double) : VECTOR_BYTES / sizeof(float);
    const int log_width = 63 - __builtin_clzll(ebb_smaller(*length, widest));
    const size_t width = (size_t)1 << log_width;
    size_t vectors = *length > width ? 2 : 1;
    while (way != ALONG && 2 * vectors * width <= *length && 2 * vectors * rows <= MOST_SUMS)
        vectors *= 2;
    *length = ebb_smaller(*length, vectors * width);
    return (*tables[is_double][log_width])[way == ALONG && width == 1 ? ACROSS : way][rows - 1]
                                          [vectors - 1];
}

static void multiply_rows_of_blocks(const ebb_window *window, direction way, size_t top,
                                    size_t height) {
    const size_t size = ebb_internal_size(window->dtype), parts = way == COMPLEX ? 2 : 1;
    const size_t real_size = size / parts;
    const size_t length = way == ALONG ? window->width : window->dense_columns * parts;
    part own = {window->values + top * window->width * size, window->dense,
                window->out + top * window->out_pitch, .depth = way == ALONG ? 1 : window->width,
                .beta = &window->beta};
    ebb_element one;
    for (size_t done = 0; done < length; done += own.length) {
        own.length = length - done;
        choose_tile(real_size, way, height * parts, &own.length)(window, &own);
        own.dense += own.length * real_size;
        if (way == ALONG) {
            own.values += own.length * real_size;
            own.beta = ebb_convert_number(&one, window->dtype, &(ebb_coefficient){.re = 1});
        } else {
            own.out += own.length * real_size;
        }
    }
}

/* The parts are of about equal heights, since a tile of one row has little to do at once. */
void ebb_multiply_tiles(const ebb_window *window) {
    const direction way = !ebb_is_real_float(window->dtype)                 ? COMPLEX
                          : window->dense_columns == 1 && window->width > 1 ? ALONG
                                                                            : ACROSS;
    const size_t most = way == COMPLEX ? MOST_ROWS / 2 : MOST_ROWS;
    for (size_t top = 0, height; top < window->height; top += height) {
        const size_t left = window->height - top;
        height = left <= most ? left : ebb_smaller((left + 1) / 2, most);
        multiply_rows_of_blocks(window, way, top, height);
    }
}
