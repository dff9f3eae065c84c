/* Which BLAS each back end has. It is opened on first use, unless EBB_BLAS is "builtin". */
#ifndef EBB_OPS_BLAS_LIBRARIES_H
#define EBB_OPS_BLAS_LIBRARIES_H

#include "backends/backend_blas.h"
#include "device/device.h"

/* Its number in ebb_vendor_blas, or -1 if the back end has none. Opens nothing. */
int ebb_blas_number(const ebb_backend *backend);

typedef struct {
    bool is_open;
    bool takes_all; /* The user asked for it, so it also gets the work that it is no faster at. */
    ebb_text note;  /* Names the library, or says why it is not in use. */
} ebb_blas_state;

/* Fails only for a bad setting. */
ebb_status ebb_open_blas(int number, const ebb_blas_state **state);

#endif
