/* A span is a reservation. To map pages is to commit them, and to unmap them is to decommit. */
#include "os/pages.h"

#include <windows.h>

#include <psapi.h>

char *ebb_pages_map(size_t size) {
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

/* The DLLs lie near 2^47, and Control Flow Guard reserves 2 TiB just below them. */
uintptr_t ebb_pages_of_system(void) {
    return (uintptr_t)1 << 46;
}

ebb_pages_outcome ebb_pages_begin_span(char *start, size_t size, size_t span) {
    if (!VirtualAlloc(start, span, MEM_RESERVE, PAGE_NOACCESS))
        return GetLastError() == ERROR_INVALID_ADDRESS ? EBB_PAGES_OCCUPIED : EBB_PAGES_REFUSED;
    const ebb_pages_outcome outcome = ebb_pages_map_at(start, size);
    if (outcome != EBB_PAGES_MAPPED)
        ebb_pages_end_span(start);
    return outcome;
}

void ebb_pages_end_span(char *start) {
    VirtualFree(start, 0, MEM_RELEASE);
}

ebb_pages_outcome ebb_pages_map_at(char *start, size_t size) {
    return VirtualAlloc(start, size, MEM_COMMIT, PAGE_READWRITE) ? EBB_PAGES_MAPPED
                                                                 : EBB_PAGES_REFUSED;
}

bool ebb_pages_unmap(char *start, size_t size) {
    return VirtualFree(start, size, MEM_DECOMMIT);
}

/* MEM_RESET leaves no zeros, and a commit that followed a decommit could be refused. */
bool ebb_pages_discard(char *start, size_t size) {
    return ebb_pages_drop(start, size);
}

bool ebb_pages_drop(char *start, size_t size) {
    (void)start, (void)size;
    return false;
}

void ebb_pages_populate(char *start, size_t size) {
    (void)start, (void)size;
}

char *ebb_pages_move(char *start, size_t size, size_t new_size) {
    (void)start, (void)size, (void)new_size;
    return NULL;
}

bool ebb_pages_find_resident(char *start, size_t size, unsigned char *states) {
    PSAPI_WORKING_SET_EX_INFORMATION pages[EBB_MOST_PAGES_ASKED];
    const size_t page = ebb_os_page_size();
    const size_t count = size / page;
    for (size_t i = 0; i < count; i++)
        pages[i].VirtualAddress = start + i * page;
    if (!QueryWorkingSetEx(GetCurrentProcess(), pages, (DWORD)(count * sizeof *pages)))
        return false;
    for (size_t i = 0; i < count; i++)
        states[i] = pages[i].VirtualAttributes.Valid;
    return true;
}
