! Shallow water in array syntax, whose automatic arrays and hidden temporaries go to malloc.
program shallow_water
    implicit none
    integer, parameter :: n = 600
    real(8), allocatable :: h(:, :), u(:, :), v(:, :)
    integer :: step
    allocate (h(n, n), u(n, n), v(n, n), source=0.0_8)
    h = 1
    h(n/3:n/2, n/3:n/2) = 1.1_8
    do step = 1, 120
        call advance(h, u, v)
    end do
    print *, sum(h**2)
contains
    function slope(field, axis)
        real(8), intent(in) :: field(:, :)
        integer, intent(in) :: axis
        real(8) :: slope(size(field, 1), size(field, 2))
        slope = (cshift(field, 1, axis) - cshift(field, -1, axis))/2
    end function

    subroutine advance(h, u, v)
        real(8), intent(inout) :: h(:, :), u(:, :), v(:, :)
        u = u - 0.1_8*slope(h, 1)
        v = v - 0.1_8*slope(h, 2)
        h = h - 0.1_8*(slope(h*u, 1) + slope(h*v, 2))
    end subroutine
end program
