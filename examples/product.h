#ifndef PRODUCT_H
#define PRODUCT_H

#include <ebbpool.h>

/* The sum of the product of two random n by n matrices. */
double product_sum(const char *device, int64_t n);

/* The same from the same random state, by plain loops. */
double expected_product_sum(int64_t n);

#endif
