#ifndef COMMITTED_H
#define COMMITTED_H

#include <stdbool.h>
#include <windows.h>

static inline bool is_committed(const void *address) {
    MEMORY_BASIC_INFORMATION region;
    return VirtualQuery(address, &region, sizeof region) && region.State == MEM_COMMIT;
}

static inline bool is_soon_decommitted(const void *address) {
    for (int naps = 0; naps < 3000 && is_committed(address); naps++)
        Sleep(10);
    return !is_committed(address);
}

#endif
