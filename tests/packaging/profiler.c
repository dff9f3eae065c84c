/* A profiler, built against NVTX's own header, that prints each range as "[name]". */
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <stdio.h>

static int push(const char *name) {
    return printf("[%s", name);
}

static int pop(void) {
    return printf("]");
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table) {
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    const NvtxExportTableVersionInfo *info = get_table(NVTX_ETID_VERSIONINFO);
    if (callbacks->struct_size != sizeof *callbacks || info->struct_size != sizeof *info ||
        info->version != NVTX_VERSION)
        return 0;
    info->SetInjectionNvtxVersion(NVTX_VERSION);
    NvtxFunctionTable table = NULL;
    unsigned size = 0;
    for (int module = NVTX_CB_MODULE_SIZE - 1; module >= NVTX_CB_MODULE_CORE; module--)
        if (!callbacks->GetModuleFunctionTable(module, &table, &size) || size < NVTX_CBID_CORE_SIZE)
            return 0;
    *table[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer)push;
    *table[NVTX_CBID_CORE_RangePop] = (NvtxFunctionPointer)pop;
    return 1;
}
