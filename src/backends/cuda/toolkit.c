#include "backends/cuda/toolkit.h"

#include "backends/cuda/context.h"
#include "os/sizes.h"

#define OLDEST_MAJOR 12

/* CUDA 13 dropped the cards before this one, which are Volta, Pascal and Maxwell. */
#define OLDEST_ARCHITECTURE_AFTER_12 75

typedef struct {
    const ebb_symbol *symbols;
    ebb_saved_error first_failure;
} search;

static bool try_file(search *state, const char *file) {
    if (ebb_load_library((const char *const[]){file, NULL}, state->symbols,
                         "Put the libraries of CUDA 12 or later " EBB_CUDA_PLACE_ADVICE
                         " to their toolkit") == EBB_OK)
        return true;
    if (state->first_failure.status == EBB_OK)
        state->first_failure = ebb_save_error();
    return false;
}

static bool try_root(search *state, const char *root, const char *file) {
    static const char *const folders[] = {EBB_CUDA_FOLDERS};
    for (size_t i = 0; root && i < EBB_COUNT_OF(folders); i++) {
        char path[EBB_PATH_SIZE];
        int length = snprintf(path, sizeof path, "%s/%s/%s", root, folders[i], file);
        if ((size_t)length < sizeof path && try_file(state, path))
            return true;
    }
    return false;
}

/* The loader's own search comes first, as it also finds a copy that the process has open. */
static bool try_everywhere(search *state, const char *file) {
    static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"};
    if (try_file(state, file))
        return true;
    for (size_t i = 0; i < EBB_COUNT_OF(variables); i++) {
        char root[EBB_PATH_SIZE];
        if (ebb_path_from_environment(variables[i], root) && try_root(state, root, file))
            return true;
    }
    return try_root(state, EBB_USUAL_CUDA_ROOT, file);
}

static bool try_version(search *state, const char *format, int major) {
    char file[64];
    snprintf(file, sizeof file, format, major);
    return try_everywhere(state, file);
}

static bool has_an_old_card(void) {
    int count = 0;
    ebb_cu.cuDeviceGetCount(&count);
    for (int number = 0; number < count; number++) {
        int architecture;
        if (ebb_cuda_architecture(number, &architecture) == EBB_OK &&
            architecture < OLDEST_ARCHITECTURE_AFTER_12)
            return true;
    }
    return false;
}

/* A driver cannot run what a newer major version of the toolkit makes, so the search starts at the
 * driver's own. With an old card and no CUDA 12, a newer toolkit still serves the other cards. */
ebb_status ebb_cuda_load_from_toolkit(const char *format, const char *unversioned,
                                      const ebb_symbol *symbols) {
    search state = {.symbols = symbols};
    int driver_version = 0;
    ebb_cu.cuDriverGetVersion(&driver_version);
    int newest = driver_version / 1000;
    if ((newest < OLDEST_MAJOR || has_an_old_card()) && try_version(&state, format, OLDEST_MAJOR))
        return EBB_OK;
    for (int major = newest; major >= OLDEST_MAJOR; major--)
        if (try_version(&state, format, major))
            return EBB_OK;
    return unversioned && try_everywhere(&state, unversioned)
               ? EBB_OK
               : ebb_pass_on_error(&state.first_failure);
}
