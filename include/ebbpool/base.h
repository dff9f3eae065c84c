/* The version, and how calls fail.
 *
 * A call that returns ebb_status, or has `try`, `create`, `borrow`, `local` or `alloc` in its name,
 * never aborts, nor do ebb_global_cache and the calls that ask about a device by name or index. It
 * returns a status, NULL, or the null array or scope, and ebb_last_error says why. Any other call
 * passes its failure to the error handler, which by default prints it and aborts.
 *
 * There is one exception. In mode check, a realloc frees the old memory as free does, so damage
 * that it finds there goes to the error handler. */
#ifndef EBBPOOL_BASE_H
#define EBBPOOL_BASE_H

#if defined(_WIN32) && !(defined(__MINGW64__) && defined(__x86_64__))
#error "on Windows, ebbpool needs mingw-w64's gcc or clang for x86-64, as in MSYS2, and not MSVC"
#endif

#include <limits.h> /* For __GLIBC__. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EBB_VERSION_MAJOR 0
#define EBB_VERSION_MINOR 2
#define EBB_VERSION_PATCH 0

/** The headers' version as one number, which grows with each release. */
#define EBB_VERSION (EBB_VERSION_MAJOR * 10000 + EBB_VERSION_MINOR * 100 + EBB_VERSION_PATCH)

#if SIZE_MAX != UINT64_MAX
#error "ebbpool needs a 64-bit target"
#endif

#ifndef _WIN32
#define EBB_INTERNAL_VISIBLE __attribute__((visibility("default")))
#elif defined(EBB_INTERNAL_LIBRARY)
#define EBB_INTERNAL_VISIBLE __attribute__((dllexport))
#else
/* On Windows nothing is marked for import. The linker sees to that, so one object file suits both
 * the DLL and the static library. */
#define EBB_INTERNAL_VISIBLE
#endif

#ifdef __cplusplus
#define EBB_INTERNAL_API extern "C" EBB_INTERNAL_VISIBLE
#define EBB_INTERNAL_CAST(type, value) static_cast<type>(value)
#define EBB_INTERNAL_POINTER(type, value) reinterpret_cast<type>(value)
#define EBB_INTERNAL_LITERAL(type) type
#define EBB_INTERNAL_NULL nullptr
#else
#define EBB_INTERNAL_API extern EBB_INTERNAL_VISIBLE
#define EBB_INTERNAL_CAST(type, value) ((type)(value))
#define EBB_INTERNAL_POINTER(type, value) ((type)(value))
#define EBB_INTERNAL_LITERAL(type) (type)
#define EBB_INTERNAL_NULL NULL
#endif

/* Other compilers call themselves GNU C too. */
#if defined(__GNUC__) && !defined(__clang__) && !defined(__EDG__) && !defined(__NVCC__)
#define EBB_INTERNAL_IS_GCC 1
#else
#define EBB_INTERNAL_IS_GCC 0
#endif

/* What the system's linker and C library offer. Other files ask for these, and not for a system. */
#if defined(__ELF__) || defined(_WIN32)
#define EBB_INTERNAL_HAS_CPU_SUPPORTS  /* __builtin_cpu_supports is sure to link. */
#define EBB_INTERNAL_HAS_PLAIN_SYMBOLS /* A function's symbol is its name, with no prefix. */
#endif
#if defined(__ELF__) && defined(__x86_64__)
#define EBB_INTERNAL_HAS_VECTOR_ABI /* A `simd` function has a variant for each width. */
#endif
#ifdef __linux__
#define EBB_INTERNAL_HAS_THREAD_REGISTER /* The ABI's thread pointer tells threads apart. */
#endif
#ifdef __GLIBC__
#define EBB_INTERNAL_HAS_STATIC_TLS     /* A library's thread-local data can lie by that pointer. */
#define EBB_INTERNAL_HAS_SIGNED_CLASSES /* signbit and isinf give other values than 0 and 1. */
#endif
#ifdef _WIN32
#define EBB_INTERNAL_HAS_THREAD_BLOCKS /* A thread has a block of data for each module. */
#define EBB_INTERNAL_HAS_SLOW_CLASSES  /* isnan and its kin are functions. */
#define EBB_INTERNAL_HAS_ROUGH_ERFCF   /* It is some 20 units out in the last place. */
#endif
/* gcc spills AVX registers to addresses that its instructions may fault on (GCC bug 54412), unless
 * the assembler replaces those instructions. */
#if defined(_WIN32) && EBB_INTERNAL_IS_GCC && !defined(EBB_UNALIGNED_VECTOR_MOVES)
#define EBB_INTERNAL_MISALIGNS_AVX
#endif

#define EBB_INTERNAL_INLINE static inline __attribute__((always_inline, unused))
#define EBB_INTERNAL_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define EBB_INTERNAL_QUOTE(text) #text
#define EBB_INTERNAL_LINE(line) EBB_INTERNAL_QUOTE(line)
#define EBB_INTERNAL_SITE __FILE__ ":" EBB_INTERNAL_LINE(__LINE__)

/* gcc lets a goto in C skip a guard's start, and then runs its cleanup on rubbish. It refuses a
 * jump past a type of variable size. */
#if !defined(__cplusplus) && !defined(__clang__)
/* clang-format off */
#define EBB_INTERNAL_BAR_JUMPS(name)                                                   \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wvla\"")         \
    _Pragma("GCC diagnostic ignored \"-Wshadow\"")                                     \
    typedef char (*ebb_internal_no_goto_past_##name)[(int){1}] __attribute__((unused)); \
    _Pragma("GCC diagnostic pop")
/* clang-format on */
#else
#define EBB_INTERNAL_BAR_JUMPS(name)
#endif

/** EBB_VERSION, of the library that is running. */
EBB_INTERNAL_API int ebb_version(void);

/** Later versions may add values. */
typedef enum ebb_status {
    EBB_OK = 0,
    EBB_ERROR_ARGUMENT = 1,    /**< An argument or a setting makes no sense. */
    EBB_ERROR_MEMORY = 2,      /**< The device or the host is out of memory. */
    EBB_ERROR_LIMIT = 3,       /**< The limit of a pool or a cache is in the way. */
    EBB_ERROR_STATE = 4,       /**< Not now: a frozen pool, an open scope, a graph capture. */
    EBB_ERROR_LIFETIME = 5,    /**< The array, scope, pool or cache has ended. */
    EBB_ERROR_UNAVAILABLE = 6, /**< The device is absent, or this process may not use it. */
    EBB_ERROR_UNSUPPORTED = 7, /**< The device or the element type cannot do this. */
    EBB_ERROR_DEVICE = 8,      /**< The driver refused a call. */
    EBB_ERROR_DEVICE_LOST = 9, /**< The device has faulted, and stays unusable. */
    EBB_ERROR_COMPILE = 10,    /**< A kernel does not compile for the device. */
    EBB_ERROR_BOUNDS = 11      /**< An array was used out of its bounds. */
} ebb_status;

/** Describes this thread's latest failure: what was asked, what stood in the way, and what to do.
 *  Read it right after the call that failed: the next call may overwrite it. Never NULL. */
EBB_INTERNAL_API const char *ebb_last_error(void);

/** The status that goes with ebb_last_error, for calls that return a pointer or an array. */
EBB_INTERNAL_API ebb_status ebb_last_status(void);

/** What was wrong with an argument, for languages that have an exception for each. Expressions say
 *  which. Later versions may add values. */
typedef enum ebb_mistake {
    EBB_MISTAKE_OTHER = 0,
    EBB_MISTAKE_TYPE = 1,    /**< An operator or a function does not take such arguments. */
    EBB_MISTAKE_LOSS = 2,    /**< The target's type cannot hold the value's. */
    EBB_MISTAKE_NAME = 3,    /**< An operand or a function is unknown. */
    EBB_MISTAKE_INDEX = 4,   /**< An index is out of range, or is no integer. */
    EBB_MISTAKE_AXIS = 5,    /**< An axis is out of range. */
    EBB_MISTAKE_OVERFLOW = 6 /**< An integer does not fit its type. */
} ebb_mistake;

/** The mistake that goes with ebb_last_error. */
EBB_INTERNAL_API ebb_mistake ebb_last_mistake(void);

/** May return, longjmp or throw. If it returns,
 *  the call that failed gives NULL, NaN, or a null array or scope, which later calls refuse. */
typedef void ebb_error_handler(ebb_status status, const char *message, void *context);

/** Sets the handler for all threads. NULL restores the default. */
EBB_INTERNAL_API void ebb_set_error_handler(ebb_error_handler *handler, void *context);

#endif
