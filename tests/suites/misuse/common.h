#include <ebbpool.h>

#include <stdlib.h>
#include <string.h>

/* The compiler cannot know these. */
static volatile size_t n = 100;
static volatile double sink;
