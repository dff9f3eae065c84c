/* Finding the libraries of the CUDA toolkit, which unlike the driver may be anywhere. */
#ifndef EBB_BACKENDS_CUDA_TOOLKIT_H
#define EBB_BACKENDS_CUDA_TOOLKIT_H

#include "base/library.h"

/* As ebb_load_library, for a format such as EBB_NVRTC_FILE, in the version that best suits the
 * driver and the cards. The unversioned name may be NULL. The driver is open. */
ebb_status ebb_cuda_load_from_toolkit(const char *format, const char *unversioned,
                                      const ebb_symbol *symbols);

#endif
