/* Kernels that are written once, in C, and run on every device.
 *
 *     // saxpy.h
 *     #include <ebbpool/kernel.h>
 *     EBB_KERNEL_FILE("saxpy.h");
 *
 *     EBB_KERNEL(saxpy, (i), EBB_ARRAY(float, 1) y, float a, const EBB_ARRAY(float, 1) x) {
 *         ebb_at(y, i) += a * ebb_at(x, i);
 *     }
 *
 *     // main.c, which includes it
 *     ebb_launch(saxpy, (n), y, 2, x);
 *
 * In C, this header makes macros of sqrt, pow and the rest, as <tgmath.h> does, although they
 * change a result only in a kernel's body. So <ebbpool.h> does not include it. */
#ifndef EBBPOOL_KERNEL_H
#define EBBPOOL_KERNEL_H

#include <ebbpool.h>

#include <ebbpool/internal/each.h> /* Lowest first: gcc starts an error with its includers. */

#include <ebbpool/internal/declarations.h>
#include <ebbpool/internal/describe.h>

#include <ebbpool/internal/checks.h>
#include <ebbpool/internal/mistakes.h>

#include <ebbpool/internal/array_types.h>
#include <ebbpool/internal/launch.h>

#include <ebbpool/internal/groups.h>
#include <ebbpool/internal/reduction.h>
#include <ebbpool/internal/structs.h>
#include <ebbpool/maths.h>
#include <ebbpool/philox.h>

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>

EBB_INTERNAL_HIDE_EXPANSIONS

/** Embeds this file's text for the devices. Put it before the file's kernels and its own includes,
 *  and in each header that it includes. The name is looked up in the working directory, then on the
 *  include path. */
#define EBB_KERNEL_FILE(name) \
    EBB_INTERNAL_KERNEL_FILE(name, EBB_INTERNAL_JOIN(ebb_internal_embed_, EBB_INTERNAL_COUNTER))

/** EBB_KERNEL_SETTING(NAME): devices get the value that the host has for this macro, or none if it
 *  has none. Put it outside any function, after any #ifndef default. A macro with parameters is
 *  declared with them, as in `EBB_KERNEL_SETTING(SQUARE(x))`, and its body uses no other `x`. */
#define EBB_KERNEL_SETTING(...)                                                    \
    EBB_INTERNAL_SETTING(#__VA_ARGS__ "\n" EBB_INTERNAL_TEXT_OF(__VA_ARGS__) "\n", \
                         EBB_INTERNAL_JOIN(ebb_internal_set_, EBB_INTERNAL_COUNTER))

/** EBB_KERNEL(name, (indices), parameters...) { body }: the body runs once for each point of a
 *  range of one to three int64_t indices, in any order and at once. There are up to 32 parameters,
 *  each a number type or one of the three below. Through a const one, no array can be written. */
#define EBB_KERNEL(name, indices, ...) \
    EBB_INTERNAL_BRIEFLY(              \
        EBB_INTERNAL_DEFINE EBB_INTERNAL_LATER(EBB_INTERNAL_KERNEL, name, indices, __VA_ARGS__))

/** EBB_REDUCTION(name, (indices), type, combiner, parameters...) { body }: a kernel whose body
 *  returns a term of that type, and may write arrays too. The type is a number, or a struct without
 *  pointers of up to 256 bytes. The combiner is one of the three below, or the name of a helper
 *  `type combine(type, type)` that is associative and commutative. */
#define EBB_REDUCTION(name, indices, ...)                                                     \
    EBB_INTERNAL_BRIEFLY(EBB_INTERNAL_DEFINE EBB_INTERNAL_LATER(EBB_INTERNAL_REDUCTION, name, \
                                                                indices, __VA_ARGS__))

/** For real and complex numbers. Over an empty range it gives 0. */
#define EBB_SUM EBB_INTERNAL_PLUS

/** For real numbers. They give NaN if any term is NaN. */
#define EBB_MIN EBB_INTERNAL_LESSER
#define EBB_MAX EBB_INTERNAL_GREATER

/** EBB_GROUP_KERNEL(name, (indices), (shape), parameters...) { body }: the body runs once for each
 *  group in the range. A group has a constant shape of one to three sides, whose items share memory
 *  and take turns in the blocks of EBB_EACH_ITEM. Outside those blocks the body writes no array. */
#define EBB_GROUP_KERNEL(name, indices, ...)                                                     \
    EBB_INTERNAL_BRIEFLY(EBB_INTERNAL_DEFINE EBB_INTERNAL_LATER(EBB_INTERNAL_GROUP_KERNEL, name, \
                                                                indices, __VA_ARGS__))

/** EBB_SHARED(element, dims...): the type of an array that each group has to itself, with one to
 *  three constant dims. It stands among a group kernel's parameters, but takes no argument.
 *  It starts uninitialised, and is used by ebb_at. */
#define EBB_SHARED(element, ...) \
    EBB_INTERNAL_BRIEFLY(EBB_INTERNAL_SHARED_TYPE EBB_INTERNAL_LATER(element, __VA_ARGS__))

/** EBB_EACH_ITEM(indices...) { block }: the block runs once for each item of the group, in any
 *  order and at once, with one int64_t index for each side. It ends before any item goes on.
 *  Inside it, `continue` ends the item's turn, there is no `return`, and variables of the body
 *  around it are only read. */
#define EBB_EACH_ITEM(...) \
    EBB_INTERNAL_BRIEFLY(  \
        EBB_INTERNAL_EACH_ITEM EBB_INTERNAL_LATER(EBB_INTERNAL_COUNT(__VA_ARGS__), __VA_ARGS__))

/** Declares a variable or a C array that each item keeps from block to block, as in
 *  `EBB_PER_ITEM(float, sums[4]);`. It starts uninitialised. */
#define EBB_PER_ITEM(type, name) EBB_INTERNAL_PER_ITEM(type, name)

/** In a block, this item's own copy of such a variable, as in `ebb_mine(sums[2])`. */
#define ebb_mine(variable) ((variable).internal_of_item[ebb_internal_item])

/** EBB_ARRAY(element, rank): the type of an array in a kernel or a helper. It has `dims` and
 *  `strides`, as ebb_array does. The element is float, double, bool, a fixed-width integer, size_t,
 *  ptrdiff_t, any of C's integers but plain char, ebb_f16, ebb_bf16, ebb_c64, ebb_c128, or a type
 * given to EBB_DEFINE_ELEMENT. The rank is a digit up to 6, and rank 0 is a device scalar. A const
 * array of bool reads any byte but 0 as true. */
#define EBB_ARRAY(...) EBB_INTERNAL_BRIEFLY(EBB_INTERNAL_ARRAY_TYPE EBB_INTERNAL_LATER(__VA_ARGS__))

/** The type, in a kernel or a helper, of a struct from EBB_DEFINE_STRUCT. */
#define EBB_STRUCT(name) __typeof__(EBB_INTERNAL_JOIN(ebb_internal_struct_, name))

/** An enum, a typedef or a struct without pointers, as a parameter or a field. */
#define EBB_VALUE(type) __typeof(type)

/** ebb_at(array, indices...): an element, to read or to write. It takes as many indices as the
 *  rank, and evaluates each once. With EBB_BOUNDS_CHECK defined before this header, an index out of
 *  bounds touches nothing and fails the launch, which then waits. */
#define ebb_at(...)       \
    EBB_INTERNAL_BRIEFLY( \
        EBB_INTERNAL_AT EBB_INTERNAL_LATER(EBB_INTERNAL_COUNT(__VA_ARGS__), __VA_ARGS__))

/* Atomics change an element from ebb_at in one step, and give its old value. The element is an
 * int32_t, a uint32_t or a float, or where the device has 64-bit atomics, an int64_t, a uint64_t or
 * a double. They order no other access to memory. */

#define ebb_atomic_add(element, value) EBB_INTERNAL_ATOMIC(ebb_internal_atomic_add, element, value)
#define ebb_atomic_exchange(element, value) \
    EBB_INTERNAL_ATOMIC(ebb_internal_atomic_exchange, element, value)

/** A NaN wins, as with EBB_MIN and EBB_MAX. */
#define ebb_atomic_min(element, value) EBB_INTERNAL_ATOMIC(ebb_internal_atomic_min, element, value)
#define ebb_atomic_max(element, value) EBB_INTERNAL_ATOMIC(ebb_internal_atomic_max, element, value)

/** Stores `desired` if the element has the very bits of `expected`. */
#define ebb_atomic_compare_swap(element, expected, desired) \
    EBB_INTERNAL_ATOMIC_IF(element, expected, desired)

/** Lets a typedef be the element of an EBB_ARRAY. Its arrays have the type EBB_DTYPE_OF(type). */
#define EBB_DEFINE_ELEMENT(type) \
    EBB_INTERNAL_BRIEFLY(EBB_INTERNAL_DEFINE_ELEMENT EBB_INTERNAL_LATER(type))

/** The same as `static const`, for a number or a table. */
#define EBB_CONSTANT static const

/** Stands before the type of a pointer to a local variable, as in `EBB_LOCAL float *sum`. */
#define EBB_LOCAL

/** EBB_DEFINE_STRUCT(name, fields...): fields are declared as parameters are. On the host, `name`
 *  is a plain struct in which each array is an ebb_array. */
#define EBB_DEFINE_STRUCT(name, ...) \
    EBB_INTERNAL_BRIEFLY(EBB_INTERNAL_DEFINE_STRUCT EBB_INTERNAL_LATER(name, __VA_ARGS__))

/** Lets a parameter or a field of the type EBB_STRUCT(name) take an ebb_sparse in CSR, whose values
 *  and indices have those types. A kernel sees the same four fields. */
#define EBB_DEFINE_CSR(name, element, index)                            \
    EBB_INTERNAL_BRIEFLY(EBB_INTERNAL_DEFINE_SPARSE EBB_INTERNAL_LATER( \
        name, EBB_INTERNAL_SPARSE_FIELDS(element, index, 1)))

/** The same for BSR, whose `values` have rank 3. */
#define EBB_DEFINE_BSR(name, element, index)                            \
    EBB_INTERNAL_BRIEFLY(EBB_INTERNAL_DEFINE_SPARSE EBB_INTERNAL_LATER( \
        name, EBB_INTERNAL_SPARSE_FIELDS(element, index, 3)))

/** ebb_launch(kernel, (dims of the range), arguments...): gives an ebb_status. Queues the kernel on
 *  the stream of its first array, in order with the streams of the others. Once the kernel is
 *  compiled, it neither allocates nor waits. A failure runs nothing, and sticks to the stream. The
 *  range of a group kernel counts groups. An argument that is only read, and overlaps one that is
 *  written, is first copied to the stream's workspace, unless the kernel updates it in place. */
#define ebb_launch(kernel, range, ...)                                \
    EBB_INTERNAL_BRIEFLY(EBB_INTERNAL_CALL_KERNEL EBB_INTERNAL_LATER( \
        BY_LAUNCH, ebb_internal_launch_, kernel,                      \
        ebb_internal_start_binding(false, EBB_INTERNAL_NULL), range, __VA_ARGS__))

/** The same, on a given stream. */
#define ebb_launch_on(stream, kernel, range, ...)                                                 \
    EBB_INTERNAL_BRIEFLY(EBB_INTERNAL_CALL_KERNEL EBB_INTERNAL_LATER(                             \
        BY_LAUNCH, ebb_internal_launch_, kernel, ebb_internal_start_binding(true, stream), range, \
        __VA_ARGS__))

/** ebb_reduce_into(result, reduction, (dims of the range), arguments...): gives an ebb_status.
 *  Queues a reduction on the result's stream, as ebb_launch does a kernel. A result of rank k
 *  has the range's first k dims, and each of its elements combines the terms along the other axes.
 *  Only a result of rank 0 may overlap an argument. The order of combining depends on nothing but
 *  the range, the device and the order of the axes in memory. The first reduction of a size may
 *  grow the stream's workspace. */
#define ebb_reduce_into(result, reduction, range, ...)                \
    EBB_INTERNAL_BRIEFLY(EBB_INTERNAL_CALL_KERNEL EBB_INTERNAL_LATER( \
        BY_REDUCE, ebb_internal_reduce_to_, reduction, result, range, __VA_ARGS__))

/** The same, into a new array of rank 0 from the scope, which it returns. */
#define ebb_reduce(scope, reduction, range, ...)                      \
    EBB_INTERNAL_BRIEFLY(EBB_INTERNAL_CALL_KERNEL EBB_INTERNAL_LATER( \
        BY_REDUCE, ebb_internal_reduce_in_, reduction, scope, range, __VA_ARGS__))

/** Compiles a kernel for a stream's device now, instead of at its first launch. Gives a status. */
#define ebb_compile(kernel, stream) \
    ebb_internal_compile(EBB_INTERNAL_JOIN(ebb_internal_kernel_, kernel)(), stream)

/** Under OpenMP, a CPU launch of at least this many points uses all threads. It is read where each
 *  kernel is defined. With the default, 1024, a kernel stays on one thread at the sizes where it
 * has been too quick to gain from more. */
#ifndef EBB_PARALLEL_ITEMS
#define EBB_PARALLEL_ITEMS EBB_INTERNAL_USUAL_PARALLEL_ITEMS
#endif

/* With gcc for Windows, kernels use AVX only if EBB_UNALIGNED_VECTOR_MOVES is defined. It says that
 * the assembler has -muse-unaligned-vector-move. CMake's targets and pkg-config pass both. */

/* Adapting a struct copies its values, and gives each array a row-major copy on another device.
 * Fields that overlap, unless both are const, become views of one copy that overlap in the same
 * way. Below, `type` is the struct's name or ebb_sparse, and `to`, `from` and `value` point at such
 * structs. A call that fails leaves *to as it was. */

/** Returns a copy whose arrays belong to the scope. */
#define ebb_adapt(scope, type, from)             \
    EBB_INTERNAL_JOIN(ebb_internal_adapt_, type) \
    (scope, EBB_INTERNAL_FROM(type, from), EBB_INTERNAL_SITE)

/** The same, with a status. After a failure, the arrays that it did acquire end with the scope. */
#define ebb_try_adapt(scope, type, to, from)                                         \
    ebb_internal_adapt(scope, EBB_INTERNAL_TYPE_OF(type), EBB_INTERNAL_TO(type, to), \
                       EBB_INTERNAL_FROM(type, from), EBB_INTERNAL_TRY, EBB_INTERNAL_SITE)

/** The same, with arrays as from ebb_array_create and ebb_array_create_on. */
#define ebb_struct_create(device, type, to, from)                                             \
    ebb_internal_struct_create(device, EBB_INTERNAL_TYPE_OF(type), EBB_INTERNAL_TO(type, to), \
                               EBB_INTERNAL_FROM(type, from))
#define ebb_struct_create_on(stream, memory, type, to, from)                  \
    ebb_internal_struct_create_on(stream, memory, EBB_INTERNAL_TYPE_OF(type), \
                                  EBB_INTERNAL_TO(type, to), EBB_INTERNAL_FROM(type, from))

/** Destroys a created struct's arrays, and makes them null. Gives a status. */
#define ebb_struct_destroy(type, value) \
    ebb_internal_struct_destroy(EBB_INTERNAL_TYPE_OF(type), EBB_INTERNAL_TO(type, value))

/** Copies values and elements into a struct that has its arrays, as ebb_copy does. Unless all
 *  shapes match, and no field would overwrite another, nothing is copied. Gives a status. */
#define ebb_struct_copy(type, to, from)                                             \
    ebb_internal_struct_copy(EBB_INTERNAL_TYPE_OF(type), EBB_INTERNAL_TO(type, to), \
                             EBB_INTERNAL_FROM(type, from))

/* Kernels may also use:
 *
 *     float ebb_f16_to_float(ebb_f16 x);
 *     ebb_f16 ebb_f16_from_float(float x);     rounds to nearest
 *     float ebb_bf16_to_float(ebb_bf16 x);
 *     ebb_bf16 ebb_bf16_from_float(float x);   rounds to nearest
 *     EBB_ON_DEVICE                            defined for a device's compiler only
 *     EBB_HAS_F64                              0 on a device without double, else 1 */

/* Internals. */

#include <ebbpool/internal/dialect.h>
#include <ebbpool/internal/language.h>

#include <ebbpool/internal/atomics.h>

#endif

#include <ebbpool/internal/after_tgmath.h>
