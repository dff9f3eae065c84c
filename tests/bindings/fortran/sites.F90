! Reports name the caller's file and line. Run it in mode check: it writes to a released array.
#include "ebbpool_here.h"
program sites
    use ebbpool
    implicit none
    type(ebb_scope) :: s
    real, pointer, contiguous :: line(:)
    call ebb_checkpoint(s, site=EBB_HERE)
    call ebb_acquire(s, line, 10, site=EBB_HERE)
    call ebb_rewind(s)
    line(1) = 1
    call ebb_checkpoint(s)
    call ebb_rewind(s)
end program
