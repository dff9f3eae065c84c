# A parent project's settings reach ebbpool's targets, and so do CFLAGS and LDFLAGS. This takes back
# those that would change what ebbpool does. It holds for the including folder and those below it.

# Files have static functions of the same names, and flags of their own.
set(CMAKE_UNITY_BUILD OFF)

# NaN, infinity, the sign of zero and the order of sums all count.
set(ebb_guard_flags -fno-fast-math)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    list(APPEND ebb_guard_flags -ffp-contract=off -fno-cx-limited-range -fno-cx-fortran-rules
        -fno-single-precision-constant)
    if(CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 10) # -Ofast allows them.
        list(APPEND ebb_guard_flags -fno-allow-store-data-races)
    endif()
elseif(CMAKE_C_COMPILER_ID MATCHES "Clang")
    list(APPEND ebb_guard_flags -fdenormal-fp-math=ieee)
endif()
# An error handler may throw through the library, which a link-time optimiser would rule out.
list(APPEND ebb_guard_flags -funwind-tables -fno-lto)
# The library finds the program's OpenMP at run time.
list(APPEND ebb_guard_flags -fno-openmp)
if(NOT EBB_WERROR)
    list(APPEND ebb_guard_flags -Wno-error)
endif()

# A source's own options come last on the command line, after all that a parent can add.
function(ebb_guard_sources)
    set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS "${ebb_guard_flags}")
endfunction()

# Linking with -Ofast or -ffast-math adds start-up code that flushes tiny numbers to zero, in every
# process that loads the result. As libraries, these flags come after the parent's.
function(ebb_guard_link target)
    target_link_libraries(${target} PRIVATE -O2 -fno-fast-math -fno-unsafe-math-optimizations)
endfunction()
