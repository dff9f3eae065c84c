/* The manual offers the gallery's argmax as the model of a combiner. */
#include "gallery/argmax.h"
#include "support/test.h"

TEST(argmax_names_the_first_nan_wherever_it_lies) {
    enum {
        length = 200
    };
    float values[length];
    EBB_SCOPE_ON(s, any_pool());
    ebb_array x = ebb_acquire(s, EBB_F32, length);
    for (int place = 0; place < length; place += 3) {
        for (int i = 0; i < length; i++)
            values[i] = i == place || i == place + 70 ? NAN : (float)(i * 37 % 101);
        candidate found;
        CHECK_OK(ebb_upload(x, values));
        CHECK_OK(ebb_download(&found, ebb_reduce(s, argmax, (length), x)));
        CHECK(found.index == place && isnan(found.value));
    }
}
