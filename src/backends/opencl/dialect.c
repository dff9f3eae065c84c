/* How OpenCL spells the kernel language. */
#include "backends/dialects.h"
#include "base/embedded.h"

static void write_dialect(ebb_writer *writer) {
    EBB_WRITE_EMBEDDED(writer, "src/backends/opencl/dialect.h");
}

/* The reserved words follow the order of chapter 6 of the OpenCL 1.2 specification, with what later
 * versions and common extensions add, less the names of C's own headers. */
const ebb_dialect ebb_opencl_dialect = {
    .write = write_dialect,
    .entry = "__kernel void EBB_INTERNAL_ENTRY_ATTRIBUTE",
    .reserved =
        /* Types and qualifiers */
    "uchar ushort uint ulong half quad complex imaginary event_t sampler_t image1d* image2d* "
    "image3d* clk_event_t queue_t ndrange_t reserve_id_t cl_mem_fence_flags global local constant "
    "private generic kernel kernel_exec read_only write_only read_write uniform pipe vec_step "
    /* Conversions. Those of scalars are named in full, since they are often pasted together. */
    "as_char as_uchar as_short as_ushort as_int as_uint as_long as_ulong as_half as_float "
    "as_double as_* convert_char convert_uchar convert_short convert_ushort convert_int "
    "convert_uint convert_long convert_ulong convert_half convert_float convert_double convert_* "
    /* Work-items */
    "get_work_dim get_global_* get_local_* get_group_id get_num_* get_enqueued_* get_max_sub_* "
    "get_sub_group_* "
    /* Maths */
    "acospi asinpi atanpi atan2pi cospi sinpi tanpi exp10 fract lgamma_r mad maxmag minmag pown "
    "powr rootn rsqrt sincos half_* native_* MAXFLOAT HALF_* DBL_RADIX M_1_PI_* M_2_PI_* "
    "M_2_SQRTPI_* M_E_* M_LN10_* M_LN2_* M_LOG10E_* M_LOG2E_* M_PI_F M_PI_H M_PI_2_* M_PI_4_* "
    "M_SQRT1_2_* M_SQRT2_* FP_FAST_FMA* "
    /* Integer, common, geometric and relational functions */
    "abs_diff add_sat hadd rhadd clamp clz ctz mad_hi mad_sat max min mul_hi rotate sub_sat "
    "upsample popcount mad24 mul24 degrees mix radians step smoothstep sign cross dot distance "
    "length normalize fast_distance fast_length fast_normalize isequal isnotequal isordered any "
    "all bitselect select bit_reverse bitfield_* dot_* "
    /* Memory, synchronisation, atomics, shuffles and images */
    "vload* vstore* barrier mem_fence read_mem_fence write_mem_fence async_work_group_* "
    "wait_group_events prefetch atomic_* atom_* memory_order* memory_scope* work_group_* "
    "sub_group_* shuffle shuffle2 read_image* write_image* get_image_* CLK_* "
    /* Vendors */
    "intel_* amd_* arm_*",
    .own_words = "",
};
