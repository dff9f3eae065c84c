/* A thread's floating-point mode: its rounding, its flushing of subnormals, and its traps. */
#ifndef EBB_LAUNCH_FLOAT_MODE_H
#define EBB_LAUNCH_FLOAT_MODE_H

#include <fenv.h>
#include <stdbool.h>
#include <stdint.h>

#ifdef __x86_64__

/* Here fegetenv and fesetenv are slow beside a short launch, so the two control registers are used
 * directly. */
typedef struct {
    uint32_t sse;
    uint16_t x87;
} ebb_float_mode;

static inline ebb_float_mode ebb_get_float_mode(void) {
    const uint32_t exception_flags = 0x3f;
    ebb_float_mode mode;
    __asm__ volatile("stmxcsr %0; fnstcw %1" : "=m"(mode.sse), "=m"(mode.x87));
    mode.sse &= ~exception_flags;
    return mode;
}

static inline bool ebb_is_surely_in_float_mode(const ebb_float_mode *mode) {
    const ebb_float_mode own = ebb_get_float_mode();
    return own.sse == mode->sse && own.x87 == mode->x87;
}

/* Also clears the exception flags. */
static inline void ebb_set_float_mode(const ebb_float_mode *mode) {
    __asm__ volatile("fnclex; ldmxcsr %0; fldcw %1" : : "m"(mode->sse), "m"(mode->x87) : "memory");
}

#else

typedef fenv_t ebb_float_mode;

static inline ebb_float_mode ebb_get_float_mode(void) {
    fenv_t mode;
    fegetenv(&mode);
    return mode;
}

static inline bool ebb_is_surely_in_float_mode(const ebb_float_mode *mode) {
    (void)mode;
    return false;
}

static inline void ebb_set_float_mode(const ebb_float_mode *mode) {
    fesetenv(mode);
    feclearexcept(FE_ALL_EXCEPT);
}

#endif
#endif
