/* The kernels' exp, log, sin and the rest, for one number and for each width of vector that gcc may
 * ask for (see <ebbpool/internal/maths_functions.h>).
 *
 * glibc's libmvec gives other bits at each width, and others again than libm. A result must not
 * depend on where in a loop it was computed, so all widths go through the one for AVX2.
 *
 * libmvec raises false exceptions for arguments far from the usual ones, and is wrong unless it
 * rounds to nearest. So libm computes each lane that is out of a function's *range*, and all lanes
 * in another rounding mode, without AVX2, or without libmvec. */
#include "launch/vector_abi.h"
#include "os/loader.h"
#include "os/mutex.h"

#include <ebbpool/internal/each.h>
#include <ebbpool/internal/maths_functions.h>

#ifdef EBB_INTERNAL_HAS_VECTOR_ABI

#include <float.h>
#include <immintrin.h>

static void *libmvec;

static void open_libmvec(void) {
    libmvec = ebb_loader_open("libmvec.so.1", false);
}

/* Stores nothing if libmvec is absent, or too old to have the function. */
static void find_in_libmvec(const char *symbol, void *function_pointer) {
    static ebb_once once = EBB_ONCE_INIT;
    ebb_call_once(&once, open_libmvec);
    if (libmvec)
        ebb_loader_find(libmvec, (const ebb_symbol[]){{symbol, function_pointer}, {NULL, NULL}});
}

/* Reading the control register would take longer than a vector of exp does. */
EBB_INTERNAL_INLINE bool rounds_to_nearest(void) {
    static const volatile float tiny = FLT_EPSILON / 8;
    const float step = tiny;
    return 1 + step <= 1 - step;
}

/* clang-format off */
#define T float
#define OF_T(name) name##f
#define SUFFIX "f"
#define PACKED(intrinsic) intrinsic##_ps
#define LANES_IN_128 "4"
#define LANES_IN_256 "8"
#define LANES_IN_512 "16"
#define LEAST FLT_MIN
#define LARGEST_EXPONENT 87
#define VANISHING_EXPONENT (-104)
#include "launch/vector_maths_of_t.h"

#define T double
#define OF_T(name) name
#define SUFFIX ""
#define PACKED(intrinsic) intrinsic##_pd
#define LANES_IN_128 "2"
#define LANES_IN_256 "4"
#define LANES_IN_512 "8"
#define LEAST DBL_MIN
#define LARGEST_EXPONENT 700
#define VANISHING_EXPONENT (-746)
#include "launch/vector_maths_of_t.h"
/* clang-format on */

#endif
