/* A user's DLL. It marks nothing for export, and so exports all of its own functions. */
#include <ebbpool.h>

#include <stdlib.h>
#include <windows.h>

/* Gives an address in the middle of a large scope that has closed. */
char *plugin_idle_address(void) {
    EBB_SCOPE(s);
    return ebb_new(s, char, 64 << 20) + (32 << 20);
}

/* Under the loader's lock, this starts the timer thread. */
BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void *reserved) {
    (void)reserved;
    DisableThreadLibraryCalls(module); /* As many do. The library must still hear of threads. */
    return reason != DLL_PROCESS_ATTACH || !getenv("USE_WHILE_LOADING") || plugin_idle_address();
}
