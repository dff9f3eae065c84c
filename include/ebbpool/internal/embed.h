/* Puts the text of a file into the program, by the assembler's .incbin. */
#ifndef EBBPOOL_INTERNAL_EMBED_H
#define EBBPOOL_INTERNAL_EMBED_H

/* In a section of strings, the linker keeps one copy of a text that many objects embed. */
#ifdef __APPLE__
#define EBB_INTERNAL_STRINGS "__TEXT,__cstring,cstring_literals"
#else
#define EBB_INTERNAL_STRINGS ".rodata.str1.1,\"aMS\",%%progbits,1"
#endif

/* The address comes from an instruction. A symbol would need a name that is unique in the whole
 * program under link-time optimisation. */
#if defined(__x86_64__)
#define EBB_INTERNAL_TAKE_ADDRESS "lea {Lebb%=(%%rip), %0|%0, [rip + Lebb%=]}"
#elif defined(__aarch64__) && defined(__APPLE__)
#define EBB_INTERNAL_TAKE_ADDRESS "adrp %0, Lebb%=@PAGE\nadd %0, %0, Lebb%=@PAGEOFF"
#elif defined(__aarch64__)
#define EBB_INTERNAL_TAKE_ADDRESS "adrp %0, Lebb%=\nadd %0, %0, :lo12:Lebb%="
#endif

/* Sets `text`. On other processors it is NULL, and kernels run on the CPU only. */
#if defined(EBB_INTERNAL_TAKE_ADDRESS) && defined(_WIN32)
/* COFF's assembler cannot return to the section that it was in, so the text lies among the code. */
#define EBB_INTERNAL_EMBED(text, file)                             \
    __asm__("jmp Lebb_end%=\nLebb%=:\n.incbin \"" file             \
            "\"\n.byte 0\nLebb_end%=:\n" EBB_INTERNAL_TAKE_ADDRESS \
            : "=r"(text))
#elif defined(EBB_INTERNAL_TAKE_ADDRESS)
#define EBB_INTERNAL_EMBED(text, file)                                                        \
    __asm__(".pushsection " EBB_INTERNAL_STRINGS "\nLebb%=:\n.incbin \"" file "\"\n.byte 0\n" \
            ".popsection\n" EBB_INTERNAL_TAKE_ADDRESS                                         \
            : "=r"(text))
#else
#define EBB_INTERNAL_EMBED(text, file) ((text) = 0)
#endif

#endif
