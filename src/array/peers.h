/* Which stream does the work on several arrays, and which arrays that stream can use. */
#ifndef EBB_ARRAY_PEERS_H
#define EBB_ARRAY_PEERS_H

#include "array/array.h"

/* The stream that the work goes on. All zeros has none yet. */
typedef struct {
    ebb_stream *stream;
    bool is_fixed;      /* By the caller, or by an array in a device's own memory. */
    const char *reason; /* What the stream was taken from, for messages. */
} ebb_home;

static inline ebb_home ebb_home_on(ebb_stream *stream) {
    return (ebb_home){stream, true, "the stream"};
}

/* Called for each live array in turn. The first one gives the stream. But any GPU can use pinned
 * and managed memory, so those give way to the first array in another GPU's own memory. */
void ebb_home_consider(ebb_home *home, const ebb_array *array);

bool ebb_home_reaches(const ebb_home *home, const ebb_array *array);

/* Says why it does not. */
ebb_status ebb_home_refuse(const ebb_home *home, const ebb_array *array, const char *name);

#endif
