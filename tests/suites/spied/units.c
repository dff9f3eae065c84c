/* The value of each unit that a setting may have. */
#include "base/settings.h"
#include "support/test.h"

#include <math.h>

static double seconds_of(const char *text) {
    double seconds = -1;
    CHECK_OK(ebb_parse_seconds("the time", text, &seconds));
    return seconds;
}

static size_t bytes_of(const char *text) {
    size_t bytes = 1;
    CHECK_OK(ebb_parse_bytes("the size", text, &bytes));
    return bytes;
}

TEST(units_of_time_have_their_usual_lengths) {
    CHECK(seconds_of("60s") == 60 && seconds_of("60") == 60 && seconds_of(" 1.5 Seconds ") == 1.5);
    CHECK(seconds_of("500ms") == 0.5 && seconds_of("250000 us") == 0.25);
    CHECK(seconds_of("5 min") == 300 && seconds_of("5m") == 300);
    CHECK(seconds_of("2h") == 7200 && seconds_of(".5 days") == 43200);
    CHECK(isinf(seconds_of("never")) && isinf(seconds_of("inf")));
}

TEST(units_of_size_are_powers_of_1024) {
    CHECK(bytes_of("64MB") == 67108864 && bytes_of("64 mb") == 67108864);
    CHECK(bytes_of("3kB") == 3072 && bytes_of("100 bytes") == 100);
    CHECK(bytes_of("1.5GB") == 1610612736 && bytes_of("2TB") == 2199023255552);
}
