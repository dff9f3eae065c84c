/* The kernel that a device gets for a formula. generate.c writes the formula's macros before this
 * text: NAME, the lists ARRAYS and NUMBERS, and either MAP, or RESULT, TERM, COMBINE and maybe
 * FINISH.
 *
 * Each array is a view of rank 6. j and k count along its last two axes, and i through the four
 * others, so that any view is one launch. Few views are *deep*, with more than three axes, and
 * their divisions would slow the others down. So those get a kernel of their own.
 *
 * On a GPU, k may count *packs* of LANES elements instead, which are loaded and stored at once. */
#ifndef EBB_LOOPS_KERNELS_H
#define EBB_LOOPS_KERNELS_H

#define PACK_BYTES 16
#define TILE 16

/* Values of the parameter `packing`. */
enum {
    UNPACKED,
    IN_PACKS,         /* Each view is one aligned row. */
    IN_GATHERED_PACKS /* From any views, so that a fold groups its terms alike wherever they lie. */
};

#ifdef EBB_ON_DEVICE

#define EBB_INTERNAL_INDEXES_NO_LOCALS

enum {
    READ = 1,
    WRITTEN = 2,
    UPDATED = 3
};

#define DECLARE_VIEW(role, T, name) EBB_ARRAY(T, 6) name##_view,
#define DECLARE(role, T, name) DECLARE_##role(T, name)
#define DECLARE_NUMBER(T, name) T name,
#define DECLARE_COEFFICIENT(T, name) T name, EBB_ARRAY(T, 1) name##_scalar,
#define PARAMETERS ARRAYS(DECLARE_VIEW) NUMBERS(DECLARE) int packing

#define FETCH(role, T, name) FETCH_##role(name)
#define FETCH_NUMBER(name)
#define FETCH_COEFFICIENT(name)    \
    if (name##_scalar.dims[0] > 0) \
        name = ebb_at(name##_scalar, 0);

/* Indices along a view's first four axes. */
typedef struct {
    int64_t along[4];
} outer_place;

static inline outer_place outer_place_of(int64_t i, int64_t dim_1, int64_t dim_2, int64_t dim_3) {
#if IS_DEEP
    if (i >= dim_3) {
        outer_place deep = {
            {i / dim_3 / dim_2 / dim_1, i / dim_3 / dim_2 % dim_1, i / dim_3 % dim_2, i % dim_3}};
        return deep;
    }
#endif
    outer_place place = {{0, 0, 0, i}};
    return place;
}

#define DIM(axis) FIRST_VIEW.dims[axis]

/* AT can be used once FIND_OUTER_PLACE has been. */
#define FIND_OUTER_PLACE(i) const outer_place outer = outer_place_of(i, DIM(1), DIM(2), DIM(3))
#define AT(name, row, column) \
    ebb_at(name##_view, outer.along[0], outer.along[1], outer.along[2], outer.along[3], row, column)

/* NVRTC loads 16 bytes at once only for a copy of a whole pack. */
#define DEFINE_PACK(role, T, name)                                                   \
    typedef struct __attribute__((                                                   \
        aligned(sizeof(T) * LANES < PACK_BYTES ? sizeof(T) * LANES : PACK_BYTES))) { \
        T lanes[LANES];                                                              \
    } name##_pack_type;
#define DECLARE_PACK(role, T, name) name##_pack_type name##_pack;
#define WHOLE_PACK(name) ((EBB_INTERNAL_GLOBAL name##_pack_type *)name##_view.internal_data)[k]
#define LOAD_PACK(role, T, name) \
    if (role & READ)             \
        name##_pack = WHOLE_PACK(name);
#define STORE_PACK(role, T, name) \
    if (role & WRITTEN)           \
        WHOLE_PACK(name) = name##_pack;
ARRAYS(DEFINE_PACK)

#if IS_TILED

/* A transposing copy goes through a tile in shared memory, so that its reads and its writes both
 * run along rows. `a` has its last two axes swapped. The tile's spare column puts the elements of a
 * column in different banks of a GPU's memory. */
EBB_GROUP_KERNEL(NAME, (i, tile_row, tile_column), (TILE, TILE), PARAMETERS,
                 EBB_SHARED(FIRST_TYPE, TILE, TILE + 1) tile) {
    FIND_OUTER_PLACE(i);
    const int64_t top = tile_row * TILE, left = tile_column * TILE;
    const int64_t rows = DIM(4) - top, columns = DIM(5) - left;
    const bool is_whole = rows >= TILE && columns >= TILE;
    EBB_EACH_ITEM (column, row) {
        if (is_whole || (row < rows && column < columns))
            ebb_at(tile, column, row) = AT(a, left + column, top + row);
    }
    EBB_EACH_ITEM (row, column) {
        if (is_whole || (row < rows && column < columns))
            AT(out, top + row, left + column) = ebb_at(tile, column, row);
    }
}

#elif defined(MAP)

#define LOAD(role, T, name, element) \
    value_##T name;                  \
    if (role & READ)                 \
        name = widen_##T(element);
#define STORE(role, T, name, element) \
    if (role & WRITTEN)               \
        element = narrow_##T(name);
#define LOAD_LANE(role, T, name) LOAD(role, T, name, name##_pack.lanes[lane])
#define STORE_LANE(role, T, name) STORE(role, T, name, name##_pack.lanes[lane])
#define LOAD_ELEMENT(role, T, name) LOAD(role, T, name, AT(name, j, column))
#define STORE_ELEMENT(role, T, name) STORE(role, T, name, AT(name, j, column))

/* clang-format off */
EBB_KERNEL(NAME, (i, j, k), PARAMETERS) {
    NUMBERS(FETCH)
    FIND_OUTER_PLACE(i);
#if EBB_INTERNAL_IS_GPU
    const int64_t first = packing ? k * LANES : k;
    if (packing && first + LANES <= DIM(5)) {
        ARRAYS(DECLARE_PACK)
        ARRAYS(LOAD_PACK)
        UNROLLED for (int lane = 0; lane < LANES; lane++) {
            const int64_t column = first + lane;
            ARRAYS(LOAD_LANE)
            MAP;
            ARRAYS(STORE_LANE)
        }
        ARRAYS(STORE_PACK)
        return;
    }
    const int64_t end = packing ? DIM(5) : k + 1;
    _Pragma("unroll 1") for (int64_t column = first; column < end; column++)
#else
    const int64_t column = k;
#endif
    {
        ARRAYS(LOAD_ELEMENT)
        MAP;
        ARRAYS(STORE_ELEMENT)
    }
}
/* clang-format on */

#else

#define DECLARE_STORED(role, T, name) , T stored_##name
#define WIDEN(role, T, name) const value_##T name = widen_##T(stored_##name);
#define PASS_LANE(role, T, name) , name##_pack.lanes[lane]
#define PASS_ELEMENT(role, T, name) , AT(name, point.j, point.k)
#define GATHER_LANE(role, T, name) name##_pack.lanes[lane] = AT(name, point.j, point.k);

#ifdef FINISH
#define EBB_INTERNAL_STORE_RESULT(T, start, number, total) \
    EBB_INTERNAL_STORE_TOTAL(FIRST_TYPE, start, number, FINISH(total))
#endif

/* clang-format off */
static inline RESULT term_of(int unused ARRAYS(DECLARE_STORED)) {
    ARRAYS(WIDEN)
    return TERM;
}

static inline RESULT combined(RESULT a, RESULT b) {
    return COMBINE;
}

EBB_REDUCTION(NAME, (i, j, k), RESULT, combined, PARAMETERS) {
    ebb_internal_point point = {i, j, k};
#if EBB_INTERNAL_IS_GPU
    const ebb_internal_point dims = {0, DIM(4), DIM(5)}, step = {0, 0, 1};
    const int64_t length = DIM(0) * DIM(1) * DIM(2) * DIM(3) * DIM(4) * DIM(5);
    const bool gathers = packing == IN_GATHERED_PACKS;
    int64_t left = packing ? ebb_internal_least(length - k * LANES, LANES) : 1;
    if (packing)
        point.k *= LANES;
    if (gathers)
        point = ebb_internal_point_at(point.k, dims);

    /* Which products a compiler fuses with sums can differ between two copies of the same code.
     * So a gathered pack of floats or doubles shares the arithmetic of an aligned one. */
    const bool gathers_whole_pack = gathers && sizeof(FIRST_TYPE) >= sizeof(float);
    if (packing && left == LANES && (!gathers || gathers_whole_pack)) {
        ARRAYS(DECLARE_PACK)
        if (gathers_whole_pack) {
            UNROLLED for (int lane = 0; lane < LANES; lane++) {
                FIND_OUTER_PLACE(point.i);
                ARRAYS(GATHER_LANE)
                point = ebb_internal_advance(point, step, dims);
            }
        } else {
            ARRAYS(LOAD_PACK)
        }
        const int lane = 0;
        RESULT total = term_of(0 ARRAYS(PASS_LANE));
        UNROLLED for (int lane = 1; lane < LANES; lane++)
            total = combined(total, term_of(0 ARRAYS(PASS_LANE)));
        return total;
    }
#endif
    FIND_OUTER_PLACE(point.i);
    RESULT total = term_of(0 ARRAYS(PASS_ELEMENT));
#if EBB_INTERNAL_IS_GPU
    _Pragma("unroll 1") while (--left > 0) {
        point = ebb_internal_advance(point, step, dims);
        FIND_OUTER_PLACE(point.i);
        total = combined(total, term_of(0 ARRAYS(PASS_ELEMENT)));
    }
#endif
    return total;
}
/* clang-format on */

#endif
#endif
#endif
