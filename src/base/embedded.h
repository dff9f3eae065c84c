/* The library's own text for the devices' compilers. */
#ifndef EBB_BASE_EMBEDDED_H
#define EBB_BASE_EMBEDDED_H

#include "base/text.h"

#include <ebbpool/internal/embed.h>

#ifdef EBB_INTERNAL_TAKE_ADDRESS
#define EBB_CAN_EMBED true
#else
#define EBB_CAN_EMBED false
#endif

/* Writes a file as it was when the library was built. The path starts at the repository's root. */
#define EBB_WRITE_EMBEDDED(writer, path)                                              \
    do {                                                                              \
        const char *embedded;                                                         \
        EBB_INTERNAL_EMBED(embedded, EBB_ROOT path);                                  \
        ebb_write(writer, "#line 1 \"" path "\"\n%s", EBB_CAN_EMBED ? embedded : ""); \
    } while (0)

#endif
