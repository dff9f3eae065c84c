! The first recipe of docs/fortran.md calls malloc for nothing, where its two alternatives do.
module diffusion
    use, intrinsic :: iso_fortran_env, only: real64
    use ebbpool
    implicit none
contains
    subroutine with_automatic_arrays(n, u)
        integer, intent(in) :: n
        real(real64), intent(inout) :: u(n)
        real(real64) :: flux(n - 1), change(n)
        call compute(n, u, flux, change)
    end subroutine

    subroutine on_pointers(n, u)
        integer, intent(in) :: n
        real(real64), intent(inout) :: u(n)
        type(ebb_scope) :: s
        real(real64), pointer, contiguous :: flux(:), change(:)
        call ebb_checkpoint(s)
        call ebb_acquire(s, flux, n - 1)
        call ebb_acquire(s, change, n)
        flux = u(2:) - u(:n - 1)
        change = 0
        change(2:n - 1) = flux(2:) - flux(:n - 2)
        u = u + change/4
    end subroutine

    subroutine with_a_wrapper(n, u)
        integer, intent(in) :: n
        real(real64), intent(inout) :: u(n)
        type(ebb_scope) :: s
        real(real64), pointer, contiguous :: flux(:), change(:)
        call ebb_checkpoint(s)
        call ebb_acquire(s, flux, n - 1)
        call ebb_acquire(s, change, n)
        call compute(n, u, flux, change)
    end subroutine

    pure subroutine compute(n, u, flux, change)
        integer, intent(in) :: n
        real(real64), intent(inout) :: u(n)
        real(real64), intent(out) :: flux(n - 1), change(n)
        flux = u(2:) - u(:n - 1)
        change = 0
        change(2:n - 1) = flux(2:) - flux(:n - 2)
        u = u + change/4
    end subroutine
end module

program mallocs
    use, intrinsic :: iso_c_binding, only: c_int
    use diffusion
    implicit none
    interface
        integer(c_int) function malloc_calls() bind(c)
            import
        end function
    end interface
    integer :: counts(3)

    counts(1) = count_for(with_automatic_arrays)
    counts(2) = count_for(on_pointers)
    counts(3) = count_for(with_a_wrapper)
    print "(a, 3(1x, i0))", "mallocs with automatic arrays, on pointers, and with a wrapper:", counts
    if (counts(1) < 100 .or. counts(2) < 100 .or. counts(3) /= 0) error stop 1

contains

    ! Over 100 steps, once warm. A step takes each inner i**2 to i**2 + 1/2.
    integer function count_for(step)
        procedure(with_a_wrapper) :: step
        real(real64) :: u(1000)
        integer :: i
        u = [(i**2, i=1, size(u))]
        call step(size(u), u)
        count_for = -malloc_calls()
        do i = 1, 100
            call step(size(u), u)
        end do
        count_for = count_for + malloc_calls()
        if (abs(u(500) - (500**2 + 50.5_real64)) > 1e-6_real64) error stop "a wrong value"
    end function
end program
