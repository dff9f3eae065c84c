#include "os/system.h"

#include <stdlib.h>
#include <windows.h>

#include <bcrypt.h>
#include <psapi.h>

/* It is the same on all of Windows' processors, and asking takes a system call. */
size_t ebb_os_page_size(void) {
    return 4 * EBB_KIB;
}

size_t ebb_os_physical_memory(void) {
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    return GlobalMemoryStatusEx(&status) ? status.ullTotalPhys : 0;
}

size_t ebb_os_last_cache_size(void) {
    DWORD bytes = 0;
    GetLogicalProcessorInformation(NULL, &bytes);
    SYSTEM_LOGICAL_PROCESSOR_INFORMATION *parts = malloc(bytes);
    size_t largest = 0;
    if (parts && GetLogicalProcessorInformation(parts, &bytes))
        for (size_t i = 0; i < bytes / sizeof *parts; i++)
            if (parts[i].Relationship == RelationCache && parts[i].ProcessorMask & 1)
                largest = ebb_larger(largest, parts[i].Cache.Size);
    free(parts);
    return largest;
}

bool ebb_os_limits_mappings(void) {
    return false;
}

size_t ebb_os_room_under_limits(void) {
    return SIZE_MAX;
}

static PROCESS_MEMORY_COUNTERS count_memory(void) {
    PROCESS_MEMORY_COUNTERS counters = {0};
    GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
    return counters;
}

size_t ebb_os_resident_bytes(void) {
    return count_memory().WorkingSetSize;
}

size_t ebb_os_peak_resident_bytes(void) {
    return count_memory().PeakWorkingSetSize;
}

uint64_t ebb_os_page_faults(void) {
    return count_memory().PageFaultCount;
}

/* A mask covers one group of up to 64 processors, and is 0 for a process that has several. */
size_t ebb_os_processor_count(void) {
    DWORD_PTR allowed = 0;
    DWORD_PTR all = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    return allowed != all ? (size_t)__builtin_popcountll(allowed)
                          : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

/* Pinning a thread leaves the process's mask as it is. */
size_t ebb_os_processors_seen(void) {
    return ebb_os_processor_count();
}

size_t ebb_os_thread_stack_size(void) {
    const IMAGE_DOS_HEADER *program = (void *)GetModuleHandleW(NULL);
    const IMAGE_NT_HEADERS *headers = (const void *)((const char *)program + program->e_lfanew);
    return headers->OptionalHeader.SizeOfStackReserve;
}

uint64_t ebb_os_entropy(void) {
    uint64_t bits = 0;
    BCryptGenRandom(NULL, (UCHAR *)&bits, sizeof bits, BCRYPT_USE_SYSTEM_PREFERRED_RNG);
    return bits;
}

double ebb_os_seconds(void) {
    return (double)GetTickCount64() * 1e-3;
}

int64_t ebb_os_nanoseconds(void) {
    LARGE_INTEGER now;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&rate);
    return now.QuadPart / rate.QuadPart * 1000000000 +
           now.QuadPart % rate.QuadPart * 1000000000 / rate.QuadPart;
}
