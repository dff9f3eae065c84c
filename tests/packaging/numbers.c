/* Results that fast maths would change, in the library or in the process that loads it. */
#include <ebbpool.h>

#include <stdio.h>

static void print_bits(ebb_array scalar) {
    uint32_t bits = 0;
    ebb_download(&bits, scalar);
    printf("%08x\n", bits);
}

int main(void) {
    EBB_SCOPE(s);
    ebb_array x = ebb_acquire(s, EBB_F32, 100);
    ebb_fill(x, 0x1p-100);
    print_bits(ebb_nrm2(s, x));
    ebb_fill(x, 0x1p100);
    print_bits(ebb_nrm2(s, x));
    const uint32_t nan = 0x7fc00000;
    ebb_fill_exact(ebb_select(x, 0, 50), &nan);
    print_bits(ebb_max(s, x));
    ebb_fill(x, 0x1p-149);
    print_bits(ebb_sum(s, x));
}
