/* The library's failures as Python's exceptions. The error handler returns, so a call that would
 * abort in C gives the null array or NULL. */
#ifndef EBBPY_ERRORS_H
#define EBBPY_ERRORS_H

#include "module.h"

/* ebbpool.LifetimeError. */
extern PyObject *ebbpy_lifetime_error;

/* The TypeError for a target whose type cannot hold the value. */
extern PyObject *ebbpy_loss_error;

/* Set around a call of the library that has no way to raise, as when NumPy frees an array. The
 * error handler then prints the failure and aborts, as it does in C. */
extern _Thread_local bool ebbpy_cannot_raise;

/* Raises this thread's latest failure, as the exception that NumPy would. Gives NULL. */
PyObject *ebbpy_raise_last_error(void);

/* Puts the text and a colon before the message of the exception that has been raised, whose type
 * must take a message alone. The format is PyUnicode_FromFormat's. */
void ebbpy_prefix_exception(const char *format, ...);

/* None, or else the latest failure raised. */
PyObject *ebbpy_none_if(ebb_status status);

#endif
