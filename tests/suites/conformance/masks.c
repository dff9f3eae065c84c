#include "kernels/masks.h"
#include "support/test.h"

TEST(kernel_reads_any_byte_but_0_as_one_true) {
    uint8_t bytes[256], inverted[256];
    float seen[256][3];
    for (int i = 0; i < 256; i++)
        bytes[i] = (uint8_t)i;
    EBB_SCOPE_ON(s, any_pool());
    ebb_array mask = ebb_acquire(s, EBB_BOOL, 256), opposite = ebb_similar(s, mask);
    ebb_array out = ebb_acquire(s, EBB_F32, 256, 3);
    const image picture = {mask};
    CHECK_OK(ebb_upload(mask, bytes));
    CHECK_OK(ebb_launch(read_mask, (256), out, mask, picture));
    CHECK_OK(ebb_launch(invert_mask, (256), opposite, mask));
    CHECK(ebb_download(seen, out) == EBB_OK && ebb_download(inverted, opposite) == EBB_OK);
    for (int i = 0; i < 256; i++) {
        CHECK_EQUAL(inverted[i], i == 0);
        for (int way = 0; way < 3; way++)
            CHECK_EQUAL(seen[i][way], i != 0);
    }
    CHECK_EQUAL(ebb_item(ebb_reduce(s, count_mask, (256), mask)), 255);
}
