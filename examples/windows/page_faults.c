#include "page_faults.h"

#include <windows.h>

#include <psapi.h>

long count_page_faults(void) {
    PROCESS_MEMORY_COUNTERS counters = {0};
    GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
    return (long)counters.PageFaultCount;
}
