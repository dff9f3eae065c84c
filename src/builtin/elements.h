/* How the library's kernels reach the elements of any view. slabs.h is the host's side of this.
 *
 * Such a kernel has the indices (i, j, k). Its first parameters are VIEWs of one shape, and the
 * next is `int in_packs`. j and k count along the last two axes. On a device, i counts through the
 * four others, so that any view is one launch. The CPU is given one slab of three axes at a time.
 *
 * A view is *deep* if it needs more than its last three axes. Few are, and their divisions would
 * slow all the others down, so a device compiles a kernel for them separately, unless it can
 * capture graphs.
 *
 * If `in_packs` is set, on a GPU, k counts *packs* of 16 bytes, and i and j are 0. As a rule each
 * view is then one aligned row. A reduction can also *gather* its packs from any views, so that its
 * terms are grouped alike wherever they lie. */
#ifndef EBB_BUILTIN_ELEMENTS_H
#define EBB_BUILTIN_ELEMENTS_H

#include <ebbpool/kernel.h>

EBB_KERNEL_FILE(EBB_ROOT "src/builtin/elements.h");

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types. */

#define VIEW(T) EBB_ARRAY(T, 6)
#define PACK_BYTES 16
#define IN_GATHERED_PACKS 2 /* A value of `in_packs`. */

#if defined(EBB_ON_DEVICE) || defined(__clang__)
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif

/* Indices along a view's first four axes. */
typedef struct {
    int64_t along[4];
} outer_place;

static inline outer_place outer_place_of(int64_t i, int64_t dim_1, int64_t dim_2, int64_t dim_3) {
#ifdef EBB_INTERNAL_HAS_DEEP_VIEWS
    if (i >= dim_3) {
        outer_place deep = {
            {i / dim_3 / dim_2 / dim_1, i / dim_3 / dim_2 % dim_1, i / dim_3 % dim_2, i % dim_3}};
        return deep;
    }
#endif
    outer_place place = {{0, 0, 0, i}};
    (void)dim_1, (void)dim_2, (void)dim_3;
    return place;
}

/* AT can be used once FIND_OUTER_PLACE has been. */
#define FIND_OUTER_PLACE(view) \
    const outer_place outer = outer_place_of(i, view.dims[1], view.dims[2], view.dims[3])
#define AT(view, row, column) \
    ebb_at(view, outer.along[0], outer.along[1], outer.along[2], outer.along[3], row, column)

/* MAP sets each of the item's own elements of `out` to function(arguments(read)), where the macro
 * `arguments` gives read(view) for each input. RETURN_TERM returns those values combined. */
#define READ_ELEMENT(view) AT(view, j, column)

#if defined(EBB_ON_DEVICE) && EBB_INTERNAL_IS_GPU

/* NVRTC loads 16 bytes at once only for a copy of a whole pack, which the cast makes. */
#define WHOLE_PACK(view) ((EBB_INTERNAL_GLOBAL const input_pack *)view.internal_data)[k]
#define READ_PACK(view) ((input_pack)WHOLE_PACK(view)).lanes[lane]
#define READ_HELD_PACK(view) held.view.lanes[lane]
#define DECLARE_PACK(name, T)                             \
    typedef struct __attribute__((aligned(PACK_BYTES))) { \
        T lanes[lane_count];                              \
    } name
#define DECLARE_INPUT_PACK(From, element_size)   \
    enum {                                       \
        lane_count = PACK_BYTES / (element_size) \
    };                                           \
    DECLARE_PACK(input_pack, From)

#define MAP(To, out, From, function, arguments)                                         \
    DECLARE_INPUT_PACK(From, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));    \
    FIND_OUTER_PLACE(out);                                                              \
    int64_t column = in_packs ? k * lane_count : k;                                     \
    const bool has_whole_pack = in_packs && column + lane_count <= out.dims[5];         \
    const int64_t end = in_packs ? out.dims[5] : k + 1; /* Of what is no whole pack. */ \
    if (has_whole_pack) {                                                               \
        DECLARE_PACK(output_pack, To);                                                  \
        output_pack made;                                                               \
        UNROLLED for (int lane = 0; lane < lane_count; lane++) made.lanes[lane] =       \
            function(arguments(READ_PACK));                                             \
        ((EBB_INTERNAL_GLOBAL output_pack *)out.internal_data)[k] = made;               \
        return;                                                                         \
    }                                                                                   \
    _Pragma("unroll 1") for (; column < end; column++) AT(out, j, column) =             \
        function(arguments(READ_ELEMENT))

#define READ_POINT(view) AT(view, point.j, point.k)
#define HOLD_POINT(view) READ_HELD_PACK(view) = READ_POINT(view)
#define HOLD_WHOLE_PACK(view) held.view = (input_pack)WHOLE_PACK(view)
#define LENGTH_OF(view) \
    (view.dims[0] * view.dims[1] * view.dims[2] * view.dims[3] * view.dims[4] * view.dims[5])
#define FIND_PLACE_OF_POINT(view) \
    const outer_place outer = outer_place_of(point.i, view.dims[1], view.dims[2], view.dims[3])

/* Which products a compiler fuses with sums can differ between two copies of the same code. So a
 * gathered pack of floats or doubles is held first, and shares the arithmetic of an aligned one. */
#define RETURN_TERM(Result, combine, view, From, function, arguments)                    \
    DECLARE_INPUT_PACK(From, sizeof(From));                                              \
    const ebb_internal_point dims = {0, view.dims[4], view.dims[5]}, step = {0, 0, 1};   \
    const bool gathers = in_packs == IN_GATHERED_PACKS;                                  \
    int64_t left =                                                                       \
        in_packs ? ebb_internal_least(LENGTH_OF(view) - k * lane_count, lane_count) : 1; \
    ebb_internal_point point = {i, j, in_packs ? k * lane_count : k};                    \
    if (gathers)                                                                         \
        point = ebb_internal_point_at(point.k, dims);                                    \
    if (in_packs && left == lane_count && (!gathers || sizeof(From) >= sizeof(float))) { \
        struct {                                                                         \
            input_pack a, b;                                                             \
        } held;                                                                          \
        if (gathers && sizeof(From) >= sizeof(float)) {                                  \
            UNROLLED for (int lane = 0; lane < lane_count; lane++) {                     \
                FIND_PLACE_OF_POINT(view);                                               \
                arguments(HOLD_POINT);                                                   \
                point = ebb_internal_advance(point, step, dims);                         \
            }                                                                            \
        } else {                                                                         \
            arguments(HOLD_WHOLE_PACK);                                                  \
        }                                                                                \
        const int lane = 0;                                                              \
        Result total = function(arguments(READ_HELD_PACK));                              \
        UNROLLED for (int lane = 1; lane < lane_count; lane++) total =                   \
            combine(total, function(arguments(READ_HELD_PACK)));                         \
        return total;                                                                    \
    }                                                                                    \
    FIND_PLACE_OF_POINT(view);                                                           \
    Result total = function(arguments(READ_POINT));                                      \
    _Pragma("unroll 1") while (--left > 0) {                                             \
        point = ebb_internal_advance(point, step, dims);                                 \
        FIND_PLACE_OF_POINT(view);                                                       \
        total = combine(total, function(arguments(READ_POINT)));                         \
    }                                                                                    \
    return total

#else

#define FIND_OWN_ELEMENT(view) \
    FIND_OUTER_PLACE(view);    \
    const int64_t column = k;  \
    (void)in_packs
#define MAP(To, out, From, function, arguments) \
    FIND_OWN_ELEMENT(out);                      \
    AT(out, j, column) = function(arguments(READ_ELEMENT))
#define RETURN_TERM(Result, combine, view, From, function, arguments) \
    FIND_OWN_ELEMENT(view);                                           \
    return function(arguments(READ_ELEMENT))

#endif

#define OF_A(read) read(a)
#define OF_A_AND_B(read) read(a), read(b)

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
