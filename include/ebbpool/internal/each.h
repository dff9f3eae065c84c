/* Preprocessor tools for lists of up to 32 items. Device compilers read this file too. */
#ifndef EBBPOOL_INTERNAL_EACH_H
#define EBBPOOL_INTERNAL_EACH_H

/* gcc follows each error with three lines for each macro that it came through, unless that macro is
 * from a system header. So files of macros end their includes with this. */
#if defined(__GNUC__) && !defined(__clang__) && !defined(EBB_ON_DEVICE) && \
    !defined(EBB_INTERNAL_SHOW_EXPANSIONS)
#pragma GCC system_header
#define EBB_INTERNAL_HIDE_EXPANSIONS _Pragma("GCC system_header")
#else
#define EBB_INTERNAL_HIDE_EXPANSIONS
#endif

/* These expand their arguments first. */
#define EBB_INTERNAL_JOIN(a, b) EBB_INTERNAL_PASTE(a, b)
#define EBB_INTERNAL_PASTE(a, b) a##b
#define EBB_INTERNAL_UNWRAP(...) __VA_ARGS__
#define EBB_INTERNAL_DROP(...)
#define EBB_INTERNAL_ALL_BUT_FIRST(...) EBB_INTERNAL_ALL_BUT(__VA_ARGS__)
#define EBB_INTERNAL_ALL_BUT(first, ...) __VA_ARGS__

/* clang follows an error with a note for each macro that it came through, but not for those within
 * a call that was all in one argument. EBB_INTERNAL_LATER keeps the call from expanding before. */
#define EBB_INTERNAL_BRIEFLY(call) call
#define EBB_INTERNAL_LATER

/* For asking whether a macro exists. EBB_INTERNAL_SECOND(probe, otherwise, ) gives `otherwise`,
 * unless the probe expands to ", answer," and so pushes that out of the way. */
#define EBB_INTERNAL_SECOND(...) EBB_INTERNAL_SECOND_OF(__VA_ARGS__)
#define EBB_INTERNAL_SECOND_OF(first, second, ...) second

/* Gives 49 for too many. */
#define EBB_INTERNAL_COUNT(...)                                                                   \
    EBB_INTERNAL_COUNTED(__VA_ARGS__, 49, 49, 49, 49, 49, 49, 49, 49, 49, 49, 49, 49, 49, 49, 49, \
                         49, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16,  \
                         15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define EBB_INTERNAL_COUNTED(a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15,     \
                             a16, a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, \
                             a30, a31, a32, a33, a34, a35, a36, a37, a38, a39, a40, a41, a42, a43, \
                             a44, a45, a46, a47, a48, count, ...)                                  \
    count

/* F(x, item) for each item. */
#define EBB_INTERNAL_EACH(F, x, ...) \
    EBB_INTERNAL_JOIN(EBB_INTERNAL_EACH_, EBB_INTERNAL_COUNT(__VA_ARGS__))(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_1(F, x, a) F(x, a)
#define EBB_INTERNAL_EACH_2(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_1(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_3(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_2(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_4(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_3(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_5(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_4(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_6(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_5(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_7(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_6(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_8(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_7(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_9(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_8(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_10(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_9(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_11(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_10(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_12(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_11(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_13(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_12(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_14(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_13(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_15(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_14(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_16(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_15(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_17(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_16(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_18(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_17(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_19(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_18(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_20(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_19(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_21(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_20(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_22(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_21(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_23(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_22(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_24(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_23(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_25(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_24(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_26(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_25(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_27(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_26(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_28(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_27(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_29(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_28(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_30(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_29(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_31(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_30(F, x, __VA_ARGS__)
#define EBB_INTERNAL_EACH_32(F, x, a, ...) F(x, a) EBB_INTERNAL_EACH_31(F, x, __VA_ARGS__)

#endif
