/* Runs the kernel `probe` of probe.h once on a device, and prints what it left in its array. */
#include "probe.h"

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    const int count = (int)strtol(argv[2], NULL, 10);
    EBB_SCOPE_ON(s, ebb_local_pool(argv[1]));
    ebb_array out = ebb_zeros(s, EBB_I64, count);
    int64_t *values = calloc((size_t)count, sizeof *values);
    bool ran = ebb_launch(probe, (1), out) == EBB_OK && ebb_download(values, out) == EBB_OK;
    for (int i = 0; ran && i < count; i++)
        printf("%" PRId64 "\n", values[i]);
    if (!ran)
        fprintf(stderr, "%s\n", ebb_last_error());
    free(values);
    return !ran;
}
