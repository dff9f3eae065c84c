/* For a stand-in's list of functions: defines each as one that does nothing, and succeeds. A
 * stand-in first renames those that it has written out. */
#ifndef SUCCEED_H
#define SUCCEED_H

#include <stdio.h>

#define SUCCEED(name, ...) SUCCEED_AS(name)
#define SUCCEED_AS(name)  \
    unsigned name(void) { \
        return 0;         \
    }

static inline unsigned tell(const char *call) {
    fputs(call, stderr);
    return 0;
}

#endif
