/* Which BLAS each back end has. It is opened on first use, unless EBB_BLAS is "builtin". */
#ifndef EBB_OPS_BLAS_LIBRARIES_H
#define EBB_OPS_BLAS_LIBRARIES_H

#include "backends/backend_blas.h"
#include "device/device.h"

/* Its number in ebb_vendor_blas, or -1 if the back end has none. Opens nothing. */
int ebb_blas_number(const ebb_backend *backend);

/* Fails only for a bad setting. The note names the library, or says why it is not in use. */
ebb_status ebb_open_blas(int number, bool *is_open, const char **note);

#endif
