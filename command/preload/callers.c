#include "preload/callers.h"

#include "os/sizes.h"

#include <dlfcn.h>

/* Over twice the most that a large_ function was seen to take: 7 KiB, when it prints an error. */
#define STACK_NEEDED (16 * EBB_KIB)

pid_t own_process;
address_range own_code;
address_range c_library_code;
address_range loader_code;
_Thread_local volatile bool is_inside;
_Thread_local address_range cramped_stack;

const ElfW(Phdr) * segment_with(const struct dl_phdr_info *module, uintptr_t address) {
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

/* Widens the range from its start to the segment that has that address. */
static int widen_to_segment(struct dl_phdr_info *module, size_t size, void *argument) {
    (void)size;
    address_range *found = argument;
    const ElfW(Phdr) *segment = segment_with(module, found->start);
    if (segment)
        *found = (address_range){module->dlpi_addr + segment->p_vaddr, segment->p_memsz};
    return segment != NULL;
}

static address_range segment_of(uintptr_t function) {
    address_range found = {function, 0};
    dl_iterate_phdr(widen_to_segment, &found);
    return found;
}

void find_callers(void) {
    own_code = segment_of((uintptr_t)find_callers);
    c_library_code = segment_of((uintptr_t)dlsym(RTLD_NEXT, "gnu_get_libc_version"));
    loader_code = segment_of(_r_debug.r_brk);
}

void note_alternate_stack(const stack_t *stack) {
    const size_t size = stack->ss_flags & SS_DISABLE ? 0 : stack->ss_size;
    cramped_stack = (address_range){(uintptr_t)stack->ss_sp, ebb_smaller(size, STACK_NEEDED)};
}
