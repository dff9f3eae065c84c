! The Fortran module. With an argument, it makes the mistake of that name instead.
program bindings
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env
    use ebbpool
    implicit none
    character(20) :: mistake

    call get_command_argument(1, mistake)
    if (mistake /= "") call make(mistake)
    call every_kind_has_its_size
    call high_ranks_and_c_bool
    call derived_type_lies_in_a_scope
    call bounds_are_as_with_allocate
    call sizes_have_64_bits
    call stat_reports_and_loses_nothing
    call every_way_out_rewinds
    call result_is_acquired_beside_scratch
    call threads_have_pools_of_their_own
    print "(a)", "passed"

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

    subroutine every_kind_has_its_size
        type(ebb_scope) :: s
        real(real32), pointer, contiguous :: a(:)
        real(real64), pointer, contiguous :: b(:, :)
        complex(real32), pointer, contiguous :: c(:, :, :)
        complex(real64), pointer, contiguous :: d(:, :, :, :)
        integer(int8), pointer :: e(:)
        integer(int16), pointer :: f(:, :)
        integer(int32), pointer :: g(:, :, :)
        integer(int64), pointer :: h(:, :, :, :)
        call ebb_checkpoint(s)
        call ebb_acquire(s, a, 64)
        call ebb_acquire(s, b, [8, 8])
        call ebb_acquire(s, c, [4, 4, 4])
        call ebb_acquire(s, d, [2, 2, 4, 4])
        call ebb_acquire(s, e, [64_int64])
        call ebb_acquire(s, f, [8_int64, 8_int64])
        call ebb_acquire(s, g, [4, 4, 4])
        call ebb_acquire(s, h, [2, 2, 4, 4])
        a = 1; b = 2; c = (3, 1); d = (4, 1); e = 1; f = 6; g = 7; h = 8
        call check(used() == 64*(4 + 8 + 8 + 16 + 1 + 2 + 4 + 8), "the bytes in use")
        call check(all([nint(sum(a)), nint(sum(b)), nint(real(sum(c))), nint(real(sum(d))), &
                        int(sum(e)), int(sum(f)), sum(g), int(sum(h))] &
                       == 64*[1, 2, 3, 4, 1, 6, 7, 8]), "the values")
    end subroutine

    subroutine high_ranks_and_c_bool
        type(ebb_scope) :: s
        real(real64), pointer, contiguous :: five(:, :, :, :, :)
        logical(c_bool), pointer, contiguous :: six(:, :, :, :, :, :)
        integer(int16), pointer, contiguous :: seven(:, :, :, :, :, :, :)
        integer :: stat
        call ebb_checkpoint(s)
        call ebb_acquire(s, five, [2, 1, 2, 1, 4])
        call ebb_acquire(s, six, [2, 2, 2, 2, 2, 4])
        call ebb_acquire(s, seven, [1, 1, 1, 1, 1, 2, 512], lower=[1, 1, 1, 1, 0, 1, 1])
        five = 2; six = .true.; seven = 3
        call check(used() == 16*8 + 128 + (2048*2 + 448), "the bytes of high ranks")
        call check(nint(sum(five)) == 32 .and. count(six) == 128 .and. sum(seven) == 3*2048, "their values")
        call check(lbound(seven, 5) == 0 .and. ubound(seven, 7) == 512, "their bounds")
        call ebb_acquire(s, seven, [512, 512, 512, 512, 512, 512, 1024], stat=stat)
        call check(stat /= 0 .and. .not. associated(seven), "dims whose product is 2**64")
    end subroutine

    subroutine derived_type_lies_in_a_scope
        type, bind(c) :: particle
            real(c_double) :: position(3)
            integer(c_int32_t) :: cell
        end type
        type(ebb_scope) :: s
        type(particle), pointer, contiguous :: particles(:)
        integer, pointer :: after(:)
        integer :: stat
        call ebb_checkpoint(s)
        call c_f_pointer(ebb_new(s, 10, storage_size(particles)), particles, [10])
        call ebb_acquire(s, after, 16)
        after = 7
        particles = particle([1, 2, 3], 4)
        call check(used() == 10*32 + 64 .and. sum(particles%cell) == 40 .and. all(after == 7), "particles")
        call check(.not. c_associated(ebb_new(s, 2_int64**59, storage_size(particles), stat=stat)), "too many")
        call check(stat /= 0 .and. used() == 10*32 + 64, "the status of too many")
    end subroutine

    subroutine bounds_are_as_with_allocate
        type(ebb_scope) :: s
        integer, pointer, contiguous :: halo(:, :), line(:), none(:, :)
        integer, allocatable :: model(:, :)
        integer :: i
        call ebb_checkpoint(s)
        call ebb_acquire(s, halo, [4, 2], lower=[-1, 0])
        allocate (model(-1:4, 0:2))
        model = reshape([(i, i=1, 18)], shape(model))
        halo = model
        call check(all(lbound(halo) == lbound(model)) .and. all(ubound(halo) == ubound(model)), "bounds")
        call check(halo(0, 1) == 8 .and. is_contiguous(halo), "column-major order")
        call ebb_acquire(s, line, 3, lower=-3)
        call check(lbound(line, 1) == -3 .and. size(line) == 7, "a scalar lower bound")
        call ebb_acquire(s, none, [-2, -3])
        call check(associated(none) .and. size(none) == 0, "bounds that cross")
    end subroutine

    subroutine sizes_have_64_bits
        type(ebb_scope) :: s
        integer(int8), pointer, contiguous :: long(:), wide(:, :)
        integer(int64), parameter :: far = 2_int64**40
        call ebb_checkpoint(s)
        call ebb_acquire(s, wide, [65536, 32769])
        wide(65536, 32769) = 5
        call check(size(wide, kind=int64) == 2_int64**31 + 65536 .and. wide(65536, 32769) == 5, "2**31")
        call ebb_acquire(s, long, far + 9, lower=far)
        call check(size(long) == 10 .and. lbound(long, 1, int64) == far, "far bounds")
    end subroutine

    subroutine stat_reports_and_loses_nothing
        type(ebb_scope) :: s
        integer, pointer, contiguous :: kept(:), refused(:, :)
        integer :: stat
        call check(ebb_pool_trim(ebb_local_pool()) == 0, "trim")
        call ebb_acquire(s, kept, 1, stat=stat)
        call check(stat /= 0 .and. index(ebb_last_error(), "scope is null") > 0, "no checkpoint")
        call ebb_checkpoint(s, stat=stat)
        call check(stat == 0, "a checkpoint")
        call ebb_acquire(s, kept, 10, stat=stat)
        kept = 3
        call check(stat == 0, "a success")
        call ebb_acquire(s, refused, [2_int64**32, 2_int64**32], stat=stat)
        call check(stat /= 0 .and. .not. associated(refused), "an overflow")
        call check(ebb_pool_set_limit(ebb_local_pool(), 2_int64**20) == 0, "a limit")
        call ebb_acquire(s, refused, [1000, 1000], stat=stat)
        call check(stat /= 0 .and. index(ebb_last_error(), "limit is 1 MiB") > 0, "the limit")
        call check(ebb_pool_set_limit(ebb_local_pool(), huge(1_int64)) == 0 .and. all(kept == 3), "kept")
    end subroutine

    recursive subroutine descend(depth)
        integer, intent(in) :: depth
        type(ebb_scope) :: a_inner, outer, z_inner
        integer, pointer :: mine(:)
        call ebb_checkpoint(outer)
        call ebb_acquire(outer, mine, 16)
        mine = depth
        if (depth == 0) return
        call ebb_checkpoint(a_inner)
        call ebb_checkpoint(z_inner)
        call descend(depth - 1)
        call check(all(mine == depth), "a caller's array")
    end subroutine

    subroutine every_way_out_rewinds
        type(ebb_scope) :: s
        integer, pointer :: work(:)
        integer :: i
        call descend(50)
        call check(used() == 0, "returns")
        do i = 1, 3
            call ebb_checkpoint(s)
            call ebb_acquire(s, work, 16)
        end do
        call check(used() == 64, "a checkpoint in a loop")
        call ebb_rewind(s)
        call ebb_rewind(s)
        call check(used() == 0, "a rewind")
        block
            type(ebb_scope) :: levels(3)
            logical, pointer :: mask(:)
            do i = 1, 3
                call ebb_checkpoint(levels(i))
                call ebb_acquire(levels(i), mask, 16)
            end do
            mask = [(i > 4, i=1, 16)]
            call check(used() == 192 .and. count(mask) == 12, "masks")
        end block
        call check(used() == 0, "an array of scopes")
    end subroutine

    subroutine result_is_acquired_beside_scratch
        type(ebb_scope) :: s, scratch
        integer, pointer :: work(:), answer(:)
        integer :: stat
        call ebb_checkpoint(scratch, beside=s, stat=stat)
        call check(stat /= 0, "beside no scope")
        call ebb_checkpoint(s)
        call ebb_checkpoint(scratch, beside=s)
        call ebb_acquire(scratch, work, 160)
        call ebb_acquire(s, answer, 16)
        call ebb_rewind(scratch)
        call check(used() == 64, "the result alone")
    end subroutine

    integer function sum_of_copies(value)
        integer, intent(in) :: value
        type(ebb_scope) :: s
        integer, pointer, contiguous :: work(:, :)
        call ebb_checkpoint(s)
        call ebb_acquire(s, work, [100, 50])
        work = value
        sum_of_copies = sum(work)
    end function

    subroutine threads_have_pools_of_their_own
        integer :: i, wrong, threads
        integer(int64) :: warm
        wrong = 0
        threads = 0
        !$omp parallel num_threads(3) private(warm) reduction(+:wrong, threads)
        threads = 1
        wrong = sum_of_copies(0)
        warm = ebb_pool_stat(ebb_local_pool(), EBB_STAT_ALLOCATIONS)
        !$omp do
        do i = 1, 3000
            if (sum_of_copies(i) /= 5000*i) wrong = wrong + 1
        end do
        if (ebb_pool_stat(ebb_local_pool(), EBB_STAT_ALLOCATIONS) /= warm) wrong = wrong + 1
        !$omp end parallel
        call check(wrong == 0 .and. threads == 3, "OpenMP")
    end subroutine

    subroutine make(name)
        character(*), intent(in) :: name
        type(ebb_scope) :: outer, inner
        real, pointer :: line(:)
        call ebb_checkpoint(outer)
        if (name == "rank") call ebb_acquire(outer, line, [3, 4])
        if (name == "copy") inner = outer
        call ebb_checkpoint(inner)
        call ebb_acquire(outer, line, 3)
    end subroutine
end program
