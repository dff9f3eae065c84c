/* Runs the kernel `probe` of probe.h once on a device, and prints what it left in its array. If
 * probe.h lists CASES instead, prints why each of those kernels does not compile, and a null byte.
 */
#include "probe.h"

#define CASE(name) \
    printf("%s%c", ebb_compile(name, ebb_pool_stream(s.pool)) == EBB_OK ? "" : ebb_last_error(), 0);

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    EBB_SCOPE_ON(s, ebb_local_pool(argv[1]));
#ifdef CASES
    CASES
    return 0;
#else
    const int count = (int)strtol(argv[2], NULL, 10);
    ebb_array out = ebb_zeros(s, EBB_I64, count);
    int64_t *values = (int64_t *)calloc((size_t)count, sizeof *values);
    bool ran = ebb_launch(probe, (1), out) == EBB_OK && ebb_download(values, out) == EBB_OK;
    for (int i = 0; ran && i < count; i++)
        printf("%" PRId64 "\n", values[i]);
    if (!ran)
        fprintf(stderr, "%s\n", ebb_last_error());
    free(values);
    return !ran;
#endif
}
