/* Arrays on any device: views, fills, copies, and arrays that outlive scopes.
 *
 * Work is queued on the array's stream, and a call waits only where it says so. Every call refuses
 * an array that has died. A failed fill or copy also sticks to the stream, and the next wait
 * returns it. A function that ends in _nd is the macro of that name, with a rank and a pointer in
 * place of the list of dims. */
#ifndef EBBPOOL_ARRAY_H
#define EBBPOOL_ARRAY_H

#include <ebbpool/device.h>
#include <ebbpool/dtype.h>
#include <ebbpool/internal/pointee.h>
#include <ebbpool/internal/value.h>

#define EBB_MAX_RANK 6

/** A plain value: copy it freely, and read its fields, but change none. All zeros is the null
 *  array, which is what a failed call returns. New arrays are row-major. */
typedef struct ebb_array {
    void *data; /**< The first element, or NULL if the host cannot address it. */
    ebb_dtype dtype;
    int64_t dims[EBB_MAX_RANK];
    int64_t strides[EBB_MAX_RANK]; /**< In elements. */
    int rank;
    struct ebb_internal_block *internal_block;
    size_t internal_offset;
    ebb_internal_lifetime *internal_lifetime;
    uint64_t internal_generation;
} ebb_array;

/** Whether the device can have arrays of that type. Apple GPUs, and some OpenCL devices, have no
 *  F64 or C128. If it cannot, or there is no such device, ebb_last_error says why. Never aborts. */
EBB_INTERNAL_API bool ebb_device_supports(const char *device, ebb_dtype dtype);

/** False for the null array, and for one whose scope has closed, or that was resized or destroyed.
 */
EBB_INTERNAL_API bool ebb_is_alive(ebb_array array);

/** The number of elements. 1 at rank 0. */
EBB_INTERNAL_API int64_t ebb_length(ebb_array array);

/** Whether the elements lie in row-major order without gaps. */
EBB_INTERNAL_API bool ebb_is_contiguous(ebb_array array);

/** False for an array that has died, a broadcast view, and what was wrapped from a pointer to
 * const. */
EBB_INTERNAL_API bool ebb_is_writable(ebb_array array);

/** Whether both arrays live, and share a byte. Views that interleave do not. */
EBB_INTERNAL_API bool ebb_overlap(ebb_array a, ebb_array b);

EBB_INTERNAL_API ebb_stream *ebb_array_stream(ebb_array array);

/* Views share the memory and the lifetime of their array. Bit arrays can only be reshaped. A
 * negative axis counts back from the end, so -1 is the last. */

/** ebb_reshape(array, dims...): a contiguous array under other dims of the same product. One dim
 *  may be -1, for whatever the others leave. */
#define ebb_reshape(...)                                     \
    ebb_internal_reshape(EBB_INTERNAL_FIRST(__VA_ARGS__, 0), \
                         EBB_INTERNAL_LIST(EBB_INTERNAL_REST(__VA_ARGS__, 0)))
EBB_INTERNAL_API ebb_array ebb_reshape_nd(ebb_array array, int rank, const int64_t *dims);

/** Indices from start up to, but not including, stop along one axis. */
EBB_INTERNAL_API ebb_array ebb_slice(ebb_array array, int axis, int64_t start, int64_t stop);

/** Every step-th index along one axis, from the first. The step must be positive. */
EBB_INTERNAL_API ebb_array ebb_every(ebb_array array, int axis, int64_t step);

/** One index along an axis, which the view no longer has: a row, a column, an element. */
EBB_INTERNAL_API ebb_array ebb_select(ebb_array array, int axis, int64_t index);

/** Reverses the order of the axes. */
EBB_INTERNAL_API ebb_array ebb_transpose(ebb_array array);

EBB_INTERNAL_API ebb_array ebb_swap_axes(ebb_array array, int first, int second);

/** ebb_broadcast(array, dims...): a read-only view that repeats the array's elements, by strides of
 *  0. As in NumPy, the array's axes are matched with the last ones, and each has its new dim or 1.
 *  Operations, copies and a kernel's const parameters take it. */
#define ebb_broadcast(...)                                     \
    ebb_internal_broadcast(EBB_INTERNAL_FIRST(__VA_ARGS__, 0), \
                           EBB_INTERNAL_LIST(EBB_INTERNAL_REST(__VA_ARGS__, 0)))
EBB_INTERNAL_API ebb_array ebb_broadcast_nd(ebb_array array, int rank, const int64_t *dims);

/** The same bytes as another type. If the sizes differ, the last axis must be contiguous, and its
 *  dim changes. Refuses elements that would be misaligned. */
EBB_INTERNAL_API ebb_array ebb_reinterpret(ebb_array array, ebb_dtype dtype);

/** Floats round to nearest. Refuses a value that an integer, bool or bit cannot hold exactly. In C
 * and C++, a 64-bit integer does not pass through a double, and in C a complex number keeps both
 * parts. */
EBB_INTERNAL_API ebb_status ebb_fill(ebb_array array, double value);

/** Fills with one element of the array's type (for bits, a bool), which is read before return. */
EBB_INTERNAL_API ebb_status ebb_fill_exact(ebb_array array, const void *element);

/** Copies between arrays of one type and shape, on any two devices. They may overlap. A copy from
 *  the CPU to a device is an upload, and one to the CPU is a download. A copy between two back ends
 *  (or OpenCL contexts, or Metal devices) is both. */
EBB_INTERNAL_API ebb_status ebb_copy(ebb_array to, ebb_array from);

/** Copies row-major elements from host memory, which is free for reuse on return. Up to 64 KiB do
 *  not wait, unless the device has fallen about 1 MiB of uploads behind. In C and C++, this and
 *  ebb_download refuse a pointer to another type of number than the array's. An integer's sign
 *  may differ, and an unsigned word may hold the bits of a float of its width. */
EBB_INTERNAL_API ebb_status ebb_upload(ebb_array to, const void *from);

/** Copies the elements to host memory, in row-major order. Waits. */
EBB_INTERNAL_API ebb_status ebb_download(void *to, ebb_array from);

/** The value of an array of one element. Waits. Refuses what a double cannot hold exactly. */
EBB_INTERNAL_API double ebb_item(ebb_array scalar);

/** Waits, then returns array.data, which the host may use until more work is queued on the array.
 *  This is the way into pinned, managed and Metal's memory. Refuses memory that the host cannot
 *  address. */
EBB_INTERNAL_API void *ebb_host_pointer(ebb_array array);

/** The first element's address on its device, for kernels and libraries on the array's stream.
 *  Refused on OpenCL and Metal, where memory has no address. */
EBB_INTERNAL_API void *ebb_device_pointer(ebb_array array);

/** The cl_mem or id<MTLBuffer> that holds the array (on the CPU and CUDA, an address), with the
 *  first element's byte offset in it. The offset of a new array suits clCreateSubBuffer. */
EBB_INTERNAL_API void *ebb_device_buffer(ebb_array array, size_t *offset);

/** ebb_array_create(device, dtype, dims...): an uninitialised array on this thread's stream, which
 *  lives until it is destroyed, or its cached block ends (see <ebbpool/cache.h>). The null array on
 *  failure. */
#define ebb_array_create(device, ...) \
    ebb_internal_create(device, EBB_INTERNAL_LIST(__VA_ARGS__), EBB_INTERNAL_SITE)
EBB_INTERNAL_API ebb_array ebb_array_create_nd(const char *device, ebb_dtype dtype, int rank,
                                               const int64_t *dims);

/** ebb_array_create_on(stream, memory, dtype, dims...): the same, on a given stream. */
#define ebb_array_create_on(stream, memory, ...) \
    ebb_internal_create_on(stream, memory, EBB_INTERNAL_LIST(__VA_ARGS__), EBB_INTERNAL_SITE)
EBB_INTERNAL_API ebb_array ebb_array_create_on_nd(ebb_stream *stream, ebb_memory memory,
                                                  ebb_dtype dtype, int rank, const int64_t *dims);

/** Ends a created array, given it or any view of it, from any thread. On CUDA it waits for the
 *  stream, unless the array is cached or the stream is capturing a graph. The null array is
 * ignored. */
EBB_INTERNAL_API ebb_status ebb_array_destroy(ebb_array array);

/* Internals. */

/* Whether an array that is not null lives, and if it is to be written, is not marked read-only. */
EBB_INTERNAL_INLINE bool ebb_internal_is_usable(const ebb_array *array, bool is_written) {
    const ebb_internal_lifetime *lifetime = array->internal_lifetime;
    const uint64_t difference =
        __atomic_load_n(&lifetime->generation, __ATOMIC_RELAXED) ^ array->internal_generation;
    if (EBB_INTERNAL_LIKELY(difference <
                            (is_written ? EBB_INTERNAL_READ_ONLY : EBB_INTERNAL_HAS_VACANCIES)))
        return true;
    if (difference >= EBB_INTERNAL_GENERATION_STEP ||
        (is_written && (difference & EBB_INTERNAL_READ_ONLY)))
        return false;
    for (const ebb_internal_vacancy *each = __atomic_load_n(&lifetime->vacancies, __ATOMIC_ACQUIRE);
         each; each = each->next)
        if (array->internal_block == each->block && array->internal_offset >= each->offset)
            return false;
    return true;
}

/* Expands to two arguments: how many values there are, and a pointer to them as int64_t. The
 * element type travels as the first value, so that the list is never empty, even at rank 0. */
#ifdef __cplusplus
extern "C++" {
template <size_t N> struct ebb_internal_list { int64_t values[N]; };
template <class... T> ebb_internal_list<sizeof...(T)> ebb_internal_list_of(T... values) {
    return {{static_cast<int64_t>(values)...}};
}
}
#define EBB_INTERNAL_VALUES(...) ebb_internal_list_of(__VA_ARGS__).values
#else
#define EBB_INTERNAL_VALUES(...) ((const int64_t[]){__VA_ARGS__})
#endif
#define EBB_INTERNAL_LIST(...)                                                          \
    EBB_INTERNAL_CAST(int, sizeof(EBB_INTERNAL_VALUES(__VA_ARGS__)) / sizeof(int64_t)), \
        EBB_INTERNAL_VALUES(__VA_ARGS__)
#define EBB_INTERNAL_FIRST(first, ...) first
#define EBB_INTERNAL_REST(first, ...) __VA_ARGS__

EBB_INTERNAL_API ebb_status ebb_internal_fill_wide(ebb_array array, ebb_internal_value value);
EBB_INTERNAL_API ebb_status ebb_internal_upload(ebb_array to, const void *from,
                                                ebb_internal_pointee pointee);
EBB_INTERNAL_API ebb_status ebb_internal_download(void *to, ebb_internal_pointee pointee,
                                                  ebb_array from);

EBB_INTERNAL_INLINE ebb_status ebb_internal_fill(ebb_array array, ebb_internal_value value) {
    const bool is_a_double = value.rest == 0 && value.imaginary == 0;
    return is_a_double ? ebb_fill(array, value.real) : ebb_internal_fill_wide(array, value);
}

/* C++ has functions, since a macro would split an argument at a template's comma. */
#ifdef __cplusplus
extern "C++" {
template <class T = double>
ebb_status ebb_internal_fill_with(const ebb_array &array, const T &number) {
    return ebb_internal_fill(array, EBB_INTERNAL_VALUE(number));
}
template <class T> ebb_status ebb_internal_upload_from(const ebb_array &to, T *from) {
    return ebb_internal_upload(to, from, EBB_INTERNAL_POINTEE(from));
}
template <class T> ebb_status ebb_internal_download_to(T *to, const ebb_array &from) {
    return ebb_internal_download(to, EBB_INTERNAL_POINTEE(to), from);
}
inline ebb_status ebb_internal_upload_from(const ebb_array &to, const void *from) {
    return ebb_upload(to, from);
}
inline ebb_status ebb_internal_download_to(void *to, const ebb_array &from) {
    return ebb_download(to, from);
}
}
#define ebb_fill(...) ebb_internal_fill_with(__VA_ARGS__)
#define ebb_upload(...) ebb_internal_upload_from(__VA_ARGS__)
#define ebb_download(...) ebb_internal_download_to(__VA_ARGS__)
#else
#define ebb_fill(array, ...) ebb_internal_fill(array, EBB_INTERNAL_VALUE(__VA_ARGS__))
#define ebb_upload(to, ...) \
    ebb_internal_upload(to, (__VA_ARGS__), EBB_INTERNAL_USUAL_POINTEE((__VA_ARGS__)))
#define ebb_download(to, ...) ebb_internal_download(to, EBB_INTERNAL_USUAL_POINTEE(to), __VA_ARGS__)
#endif

/* Each list ends in a value that only keeps it from being empty. */
EBB_INTERNAL_INLINE ebb_array ebb_internal_reshape(ebb_array array, int count,
                                                   const int64_t *list) {
    return ebb_reshape_nd(array, count - 1, list);
}

EBB_INTERNAL_INLINE ebb_array ebb_internal_broadcast(ebb_array array, int count,
                                                     const int64_t *list) {
    return ebb_broadcast_nd(array, count - 1, list);
}

EBB_INTERNAL_API ebb_array ebb_internal_create(const char *device, int count, const int64_t *list,
                                               const char *site);
EBB_INTERNAL_API ebb_array ebb_internal_create_on(ebb_stream *stream, ebb_memory memory, int count,
                                                  const int64_t *list, const char *site);

/* clang unrolls a short loop by itself. Given a count, it does so too late to keep the loop's
 * arrays in registers. */
#if defined(__CUDACC__) || defined(__clang__)
#define EBB_INTERNAL_UNROLL
#else
#define EBB_INTERNAL_UNROLL _Pragma("GCC unroll 16")
#endif

/* No array is this large, so sums of a few sizes cannot overflow. */
#define EBB_INTERNAL_MAX_BYTES (UINT64_C(1) << 60)

/* Within a factor of two of the most that fit, without a division. */
EBB_INTERNAL_INLINE size_t ebb_internal_max_count(size_t size) {
    return EBB_INTERNAL_MAX_BYTES >> (64 - __builtin_clzll(size));
}

#define EBB_INTERNAL_CPU_ALIGNMENT UINT64_C(64)

/* The bytes that a CPU array takes. From 4 KiB on, that is an odd number of cache lines, so that
 * arrays of one size start in different cache sets. Six or seven of them are spare, which helps
 * arrays that stream from beyond the first cache (`make bench ONLY=loops`). */
EBB_INTERNAL_INLINE size_t ebb_internal_footprint(size_t bytes) {
    const size_t line = EBB_INTERNAL_CPU_ALIGNMENT;
    size_t lines = (bytes + line - 1) & ~(line - 1);
    return lines < 4096 ? lines : (lines + 6 * line) | line;
}

/* Sets the type, rank, dims and row-major strides, and gives the size. False if there can be no
 * such array. */
EBB_INTERNAL_INLINE bool ebb_internal_lay_out(ebb_array *array, size_t *bytes, ebb_dtype dtype,
                                              int rank, const int64_t *dims) {
    size_t size = ebb_internal_size(dtype);
    if (size == 0 || rank < 0 || rank > EBB_MAX_RANK || (rank > 0 && !dims))
        return false;
    int64_t span = 1;
    bool empty = false;
    EBB_INTERNAL_UNROLL
    for (int axis = EBB_MAX_RANK - 1; axis >= 0; axis--) {
        int64_t dim = axis < rank ? dims[axis] : 1;
        array->dims[axis] = axis < rank ? dim : 0;
        array->strides[axis] = axis < rank ? span : 0;
        if (!EBB_INTERNAL_LIKELY(dim > 0)) {
            empty = true;
            if (dim < 0)
                return false;
        } else if (__builtin_mul_overflow(span, dim, &span)) {
            return false;
        }
    }
    size_t units = EBB_INTERNAL_CAST(size_t, span);
    if (dtype == EBB_BIT)
        units = (units + 63) / 64;
    if (units >= ebb_internal_max_count(size))
        return false;
    array->dtype = dtype;
    array->rank = rank;
    *bytes = empty ? 0 : units * size;
    return true;
}

#endif
