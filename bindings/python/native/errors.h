/* The library's failures as Python's exceptions. Its error handler does nothing here, so a call
 * that would abort gives the null array or NULL. */
#ifndef EBBPY_ERRORS_H
#define EBBPY_ERRORS_H

#include "module.h"

/* ebbpool.LifetimeError. */
extern PyObject *ebbpy_lifetime_error;

/* The TypeError for a target whose type cannot hold the value. */
extern PyObject *ebbpy_loss_error;

/* Raises this thread's latest failure, as the exception that NumPy would. Gives NULL. */
PyObject *ebbpy_raise_last_error(void);

/* None, or else the latest failure raised. */
PyObject *ebbpy_none_if(ebb_status status);

#endif
