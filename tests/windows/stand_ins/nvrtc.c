/* An NVRTC 13.0 that accepts any text. */
#include "backends/cuda/compiler.h"
#include "succeed.h"

#include <string.h>

unsigned nvrtcVersion(int *major, int *minor) {
    *major = 13;
    *minor = 0;
    return 0;
}

unsigned nvrtcGetNumSupportedArchs(int *count) {
    *count = 1;
    return 0;
}

unsigned nvrtcGetSupportedArchs(int *architectures) {
    *architectures = 80;
    return 0;
}

/* Prints the line of a kernel that prints. */
unsigned nvrtcCreateProgram(void *program, const char *source) {
    (void)program;
    const char *line = strstr(source, "\"widths %");
    if (line)
        fwrite(line, 1, strcspn(line, "\n"), stderr);
    return 0;
}

unsigned nvrtcCompileProgram(void) {
    return tell("[compile]");
}

unsigned nvrtcGetCUBINSize(void *program, size_t *size) {
    (void)program;
    *size = 1;
    return 0;
}

#define nvrtcVersion unused_nvrtcVersion
#define nvrtcGetNumSupportedArchs unused_nvrtcGetNumSupportedArchs
#define nvrtcGetSupportedArchs unused_nvrtcGetSupportedArchs
#define nvrtcCreateProgram unused_nvrtcCreateProgram
#define nvrtcCompileProgram unused_nvrtcCompileProgram
#define nvrtcGetCUBINSize unused_nvrtcGetCUBINSize
EBB_NVRTC_FUNCTIONS(SUCCEED)
