/* qemu-user keeps a record for each page of address space, and a pool reserves as much as the
 * machine has memory. So there the suites pretend to have little. */
#include <dlfcn.h>
#include <unistd.h>

long sysconf(int name) {
    long (*real)(int) = __extension__(long (*)(int)) dlsym(RTLD_NEXT, "sysconf");
    return name == _SC_PHYS_PAGES ? (2L << 30) / real(_SC_PAGESIZE) : real(name);
}
