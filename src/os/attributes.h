/* Attributes whose spelling depends on the system. */
#ifndef EBB_OS_ATTRIBUTES_H
#define EBB_OS_ATTRIBUTES_H

/* The kind of format, for the attribute. gcc for Windows takes `printf` to mean Microsoft's, which
 * has no %zu. With _GNU_SOURCE the library gets mingw-w64's own, which is standard. */
#if defined(_WIN32) && !defined(__clang__)
#define EBB_PRINTF_KIND gnu_printf
#else
#define EBB_PRINTF_KIND printf
#endif

/* For a variable of the library's own, so that code reaches it with no table of addresses. */
#ifdef _WIN32
#define EBB_HIDDEN
#else
#define EBB_HIDDEN __attribute__((visibility("hidden")))
#endif

#endif
