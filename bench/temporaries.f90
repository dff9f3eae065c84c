! Three zeroed arrays of doubles, in each way that a subroutine can get them.
module temporaries
    use, intrinsic :: iso_c_binding
    use ebbpool
    implicit none

    interface
        subroutine zero_three(n, a, b, c) bind(c)
            import
            integer(c_size_t), value :: n
            real(c_double), intent(out) :: a(*), b(*), c(*)
        end subroutine
    end interface

contains

    subroutine fortran_acquire(n) bind(c)
        integer(c_size_t), value :: n
        type(ebb_scope) :: s
        real(c_double), pointer, contiguous :: a(:), b(:), c(:)
        call ebb_checkpoint(s)
        call ebb_acquire(s, a, n)
        call ebb_acquire(s, b, n)
        call ebb_acquire(s, c, n)
        call zero_three(n, a, b, c)
    end subroutine

    subroutine fortran_acquire_from_0(n) bind(c)
        integer(c_size_t), value :: n
        type(ebb_scope) :: s
        real(c_double), pointer, contiguous :: a(:), b(:), c(:)
        call ebb_checkpoint(s)
        call ebb_acquire(s, a, n - 1, lower=0_c_size_t)
        call ebb_acquire(s, b, n - 1, lower=0_c_size_t)
        call ebb_acquire(s, c, n - 1, lower=0_c_size_t)
        call zero_three(n, a, b, c)
    end subroutine

    subroutine fortran_allocate(n) bind(c)
        integer(c_size_t), value :: n
        real(c_double), allocatable :: a(:), b(:), c(:)
        allocate (a(n), b(n), c(n))
        call zero_three(n, a, b, c)
    end subroutine

    subroutine fortran_automatic(n) bind(c)
        integer(c_size_t), value :: n
        real(c_double) :: a(n), b(n), c(n)
        call zero_three(n, a, b, c)
    end subroutine
end module
