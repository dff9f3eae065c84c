/* Loads and unloads the plug-in that the argument names. This program is not linked to ebbpool. */
#include "suite/committed.h"

#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

static const char *plugin;

static void require(bool condition, const char *what) {
    if (condition)
        return;
    printf("It is not so that %s\n", what);
    exit(1);
}

static char *use_and_unload(void) {
    HMODULE library = LoadLibraryA(plugin);
    FARPROC symbol = library ? GetProcAddress(library, "plugin_idle_address") : NULL;
    require(symbol, "the plug-in loads, and exports its function");
    char *address = ((char *(*)(void))(void (*)(void))symbol)();
    require(FreeLibrary(library), "the plug-in unloads");
    return address;
}

static DWORD WINAPI use_on_thread(void *address) {
    *(char **)address = use_and_unload();
    return 0;
}

int main(int argc, char **argv) {
    require(argc == 2, "a plug-in is named");
    plugin = argv[1];
    require(FreeLibrary(LoadLibraryA(plugin)) && !GetModuleHandleA(plugin) &&
                !GetModuleHandleA("libebbpool-1.dll"),
            "a library that was not used goes away");

    _putenv("USE_WHILE_LOADING=1");
    _putenv("EBB_IDLE_SECONDS=0.1");
    char *address = use_and_unload();
    require(is_soon_decommitted(address), "idle memory goes back after unloading");

    _putenv("EBB_IDLE_SECONDS=never");
    HANDLE thread = CreateThread(NULL, 0, use_on_thread, (void *)&address, 0, NULL);
    WaitForSingleObject(thread, INFINITE);
    require(is_soon_decommitted(address), "a thread that exits after unloading frees its pool");
    return 0;
}
