! Scopes whose variables end out of order, or never. With an argument, it makes that mistake instead.
module holders
    use, intrinsic :: iso_fortran_env
    use ebbpool
    implicit none

    integer, parameter :: length = 512
    integer(int64), parameter :: bytes = 4*length

    type :: holder
        type(ebb_scope) :: scope
        integer(int32), pointer, contiguous :: values(:)
    end type

    type :: slot
        type(holder), allocatable :: held
    end type

    type(holder) :: per_thread
    !$omp threadprivate(per_thread)

contains

    subroutine check(holds, what)
        logical, intent(in) :: holds
        character(*), intent(in) :: what
        if (holds) return
        write (error_unit, "(2a)") "failed: ", what
        error stop 1
    end subroutine

    integer(int64) function used()
        used = ebb_pool_stat(ebb_local_pool(), EBB_STAT_USED)
    end function

    subroutine fill(object, value)
        type(holder), intent(inout) :: object
        integer, intent(in) :: value
        call ebb_checkpoint(object%scope)
        call ebb_acquire(object%scope, object%values, length)
        object%values = value
    end subroutine

    ! Would overwrite any array that had been released too early.
    subroutine scribble
        type(ebb_scope) :: s
        integer(int32), pointer, contiguous :: work(:)
        call ebb_checkpoint(s)
        call ebb_acquire(s, work, 64*length)
        work = -1
    end subroutine

    subroutine leave_on_stack(value)
        integer, intent(in) :: value
        integer, volatile :: table(4000)
        table = value
    end subroutine

    integer function private_sum(rewinds, threads) result(total)
        logical, intent(in) :: rewinds
        integer, intent(in) :: threads
        type(ebb_scope) :: outer, inner
        integer(int32), pointer, contiguous :: a(:), b(:)
        integer :: row
        total = 0
        !$omp parallel do private(outer, inner, a, b) reduction(+:total) num_threads(threads)
        do row = 1, 8
            call ebb_checkpoint(outer)
            call ebb_acquire(outer, a, length)
            a = row
            call ebb_checkpoint(inner)
            call ebb_acquire(inner, b, length)
            b = 1
            total = total + a(length) + b(1)
            if (rewinds) call ebb_rewind(inner)
            if (rewinds) call ebb_rewind(outer)
        end do
    end function

    ! Each level's private scopes lie at other addresses.
    recursive subroutine wander(levels)
        integer, intent(in) :: levels
        integer, volatile :: padding(1000)
        padding(1) = private_sum(.false., 1)
        if (levels > 1) call wander(levels - 1)
        padding(2) = 0
    end subroutine

    subroutine use_firstprivate(rewinds)
        logical, intent(in) :: rewinds
        type(holder) :: object
        !$omp parallel firstprivate(object) num_threads(2)
        call fill(object, 1)
        if (rewinds) call ebb_rewind(object%scope)
        !$omp end parallel
    end subroutine

    subroutine use_saved(which, value)
        integer, intent(in) :: which, value
        type(holder), save :: objects(2)
        if (value > 1) call check(all(objects(which)%values == value - 1), "a saved scope's array")
        call fill(objects(which), value)
        if (value == 0) call ebb_rewind(objects(which)%scope)
    end subroutine
end module

program lifetimes
    use holders
    implicit none
    character(20) :: mistake

    call get_command_argument(1, mistake)
    if (mistake /= "") call make(mistake)
    call older_object_leaves_a_newer_one_its_array
    call objects_are_replaced_in_any_order
    call scratch_scopes_are_reopened_in_turn
    call arrays_of_any_rank_end
    call copy_leaves_the_original_open
    call saved_scopes_keep_their_arrays
    call threadprivate_scope_lasts_between_regions
    call private_scopes_ignore_the_stack
    call private_scopes_do_not_pile_up
    print "(a)", "passed"

contains

    subroutine older_object_leaves_a_newer_one_its_array
        type(holder), allocatable :: older, newer
        allocate (older, newer)
        call fill(older, 1)
        call fill(newer, 2)
        deallocate (older)
        call scribble
        call check(all(newer%values == 2), "the newer array")
        call ebb_acquire(newer%scope, newer%values, length)
        deallocate (newer)
        call check(used() == 0, "both objects have ended")
    end subroutine

    subroutine objects_are_replaced_in_any_order
        integer, parameter :: n = 5
        type(slot) :: slots(n)
        type(holder), allocatable :: fresh
        integer :: step, k, expected(n), state
        do k = 1, n
            allocate (slots(k)%held)
            call fill(slots(k)%held, k)
            expected(k) = k
        end do
        state = 1
        do step = 1, 3000
            state = mod(75*state + 74, 65537)
            k = 1 + mod(state, n)
            if (mod(step, 2) == 0) then
                call fill(slots(k)%held, step)
            else
                allocate (fresh)
                call fill(fresh, step)
                deallocate (slots(k)%held)
                call move_alloc(fresh, slots(k)%held)
            end if
            expected(k) = step
            call scribble
            do k = 1, n
                call check(all(slots(k)%held%values == expected(k)), "an object that was kept")
            end do
            call check(used() >= n*bytes .and. used() <= n*(n + 1)*bytes, "the bytes of the objects")
        end do
        do k = 1, n
            deallocate (slots(k)%held)
        end do
        call check(used() == 0, "all objects have ended")
        call check(ebb_pool_trim(ebb_local_pool()) == 0, "trim")
        call check(ebb_pool_stat(ebb_local_pool(), EBB_STAT_HELD) == 0, "nothing is held")
    end subroutine

    subroutine scratch_scopes_are_reopened_in_turn
        type(ebb_scope) :: s, scratch(0:1)
        integer(int32), pointer, contiguous :: old(:), new(:), answer(:)
        integer :: step
        call ebb_checkpoint(s)
        call ebb_acquire(s, old, length)
        old = 0
        do step = 1, 100
            call ebb_checkpoint(scratch(mod(step, 2)), beside=s)
            call ebb_acquire(scratch(mod(step, 2)), new, length)
            new = -1
            new = old + 1
            old => new
        end do
        call ebb_acquire(s, answer, length)
        call check(all(old == 100) .and. used() <= 5*bytes, "two scratch scopes in turn")
    end subroutine

    subroutine arrays_of_any_rank_end
        block
            type(ebb_scope) :: cube(2, 2, 2), high(1, 1, 1, 1, 1, 1, 1, 1, 2)
            integer(int32), pointer :: work(:)
            call ebb_checkpoint(cube(2, 1, 2))
            call ebb_acquire(cube(2, 1, 2), work, length)
            call ebb_checkpoint(high(1, 1, 1, 1, 1, 1, 1, 1, 2))
            call ebb_acquire(high(1, 1, 1, 1, 1, 1, 1, 1, 2), work, length)
        end block
        call check(used() == 0, "ranks 3 and 9")
        block
            type, extends(ebb_scope) :: numbered_scope
                integer :: number
            end type
            type(numbered_scope) :: levels(3)
            integer(int32), pointer :: work(:)
            call ebb_checkpoint(levels(2)%ebb_scope)
            call ebb_acquire(levels(2)%ebb_scope, work, length)
        end block
        call check(used() == 0, "an array of an extended type")
    end subroutine

    subroutine copy_leaves_the_original_open
        type(holder) :: original
        type(holder), allocatable :: copy
        call fill(original, 7)
        allocate (copy, source=original)
        deallocate (copy)
        !$omp parallel firstprivate(original) num_threads(2)
        call fill(original, 8)
        call ebb_rewind(original%scope)
        !$omp end parallel
        call scribble
        call check(all(original%values == 7) .and. used() == bytes, "the original")
    end subroutine

    subroutine saved_scopes_keep_their_arrays
        integer :: step
        do step = 1, 100
            call use_saved(1, step)
            call use_saved(2, step)
            call scribble
        end do
        call check(used() <= 3*bytes, "two saved scopes")
        call use_saved(1, 0)
        call use_saved(2, 0)
        call check(used() == 0, "rewound saved scopes")
    end subroutine

    subroutine threadprivate_scope_lasts_between_regions
        !$omp parallel num_threads(2)
        call fill(per_thread, 5)
        !$omp end parallel
        !$omp parallel num_threads(2)
        call scribble
        call check(all(per_thread%values == 5), "a threadprivate scope")
        call ebb_rewind(per_thread%scope)
        call check(used() == 0, "a rewound threadprivate scope")
        !$omp end parallel
    end subroutine

    subroutine private_scopes_ignore_the_stack
        integer :: step
        do step = -3, 3
            call leave_on_stack(step)
            call check(private_sum(.true., 2) == 44, "the sum with private scopes")
            call use_firstprivate(.true.)
        end do
        call check(used() == 0, "rewound private scopes")
    end subroutine

    subroutine private_scopes_do_not_pile_up
        integer :: step
        do step = 1, 200
            call leave_on_stack(mod(step, 3))
            call check(private_sum(.false., 1 + mod(step, 2)) == 44, "the sum with no rewinds")
        end do
        call check(used() <= 4*bytes, "private scopes that are never rewound")
    end subroutine

    subroutine make(name)
        character(*), intent(in) :: name
        type(holder) :: shared
        integer :: i
        if (name == "shared") then
            !$omp parallel num_threads(2)
            !$omp critical
            call fill(shared, 1)
            !$omp end critical
            !$omp end parallel
        end if
        if (name == "wandering") call wander(100)
        do i = 1, merge(3, 0, name == "firstprivate")
            call use_firstprivate(.false.)
        end do
        stop
    end subroutine
end program
