#ifndef TEST_THROWS_HPP
#define TEST_THROWS_HPP

#include <ebbpool.hpp>

extern "C" {
#include "support/test.h"
}

#define CHECK_THROWS(type, statement, part)      \
    do {                                         \
        try {                                    \
            statement;                           \
            CHECK(!"it throws");                 \
        } catch (const type &thrown) {           \
            CHECK_CONTAINS(thrown.what(), part); \
        }                                        \
    } while (false)

#endif
