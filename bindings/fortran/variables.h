/* What the C side of the Fortran module knows of the module's types. */
#ifndef EBB_FORTRAN_VARIABLES_H
#define EBB_FORTRAN_VARIABLES_H

#include <ebbpool.h>

#include <stdio.h>

#define UNKNOWN_SITE "Fortran"

/* The mark that Fortran gives a new variable. ebbpool.f90.in has the same number. */
#define INITIALISED ((uintptr_t)7305790142531187561)

/* A variable of type(ebb_scope). In OpenMP's private copies gfortran leaves all of it as rubbish.
 * The mark of any other is INITIALISED while it is closed, and is made from its address while it is
 * open. */
typedef struct {
    ebb_scope scope;
    uintptr_t mark;
} scope_variable;

/* The module's ebb_site. The name is padded with blanks. */
typedef struct {
    char file[256];
    int line;
} fortran_site;

typedef struct {
    char chars[sizeof(fortran_site) + 16];
} site_text;

static inline site_text text_of(const fortran_site *site) {
    site_text text = {UNKNOWN_SITE};
    int length = site ? (int)sizeof site->file : 0;
    while (length > 0 && site->file[length - 1] == ' ')
        length--;
    if (site)
        snprintf(text.chars, sizeof text.chars, "%.*s:%d", length, site->file, site->line);
    return text;
}

#endif
