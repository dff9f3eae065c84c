! Fortran whose profile is known. glibc gives every allocation of this size new pages.
program temporaries
    implicit none
    integer, parameter :: n = 4400000
    real(8), allocatable :: u(:)
    integer :: pass
    allocate (u(n)) ! site: field
    u = 1
    do pass = 1, 8
        u = u(n:1:-1) + cshift(u, pass) ! site: hidden
    end do
    print "(f0.1)", u(n)
end program
