/* Windows copies a module's section .tls into a *block* for each thread. gcc would not use that,
 * but emulate _Thread_local by calls into a library whose clean-up runs before ours. So a variable
 * here is only the first value, and the thread's copy is at the same offset in its block. */
#ifndef EBB_OS_WINDOWS_THREAD_LOCAL_H
#define EBB_OS_WINDOWS_THREAD_LOCAL_H

#include <stddef.h>
#include <stdint.h>

#define EBB_THREAD_STORAGE __attribute__((section(".tls$")))
#define EBB_THREADS_COPY(variable) (*(__typeof__(variable) *)ebb_threads_copy(&(variable)))

/* The C library's start-up code defines these: which of a thread's blocks is this module's, and
 * the module's directory of thread-local data, which starts with the section's address. */
extern uint32_t ebb_thread_block __asm__("_tls_index");
extern const uintptr_t ebb_thread_section __asm__("_tls_used");

static inline ptrdiff_t ebb_offset_in_thread_block(const void *variable) {
    return (ptrdiff_t)((uintptr_t)variable - ebb_thread_section);
}

static inline void *ebb_threads_copy(const void *variable) {
    char **blocks;
    __asm__("movq %%gs:0x58, %0" : "=r"(blocks));
    return blocks[ebb_thread_block] + ebb_offset_in_thread_block(variable);
}

#endif
