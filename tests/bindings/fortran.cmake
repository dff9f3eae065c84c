if(NOT TARGET ebbpool_fortran)
    skip("the Fortran module, which needs gfortran")
elseif(NOT sanitized)
    add_executable(test_fortran bindings/fortran/bindings.f90)
    set_target_properties(test_fortran PROPERTIES COMPILE_OPTIONS
        "${ebb_fortran_warnings};-Wno-function-elimination;-fcheck=all,no-array-temps;-fopenmp" LINK_OPTIONS -fopenmp)
    target_link_libraries(test_fortran PRIVATE ebbpool::fortran)
    add_suite(fortran ENVIRONMENT OMP_WAIT_POLICY=passive COMMAND test_fortran)
    set(mistakes rank copy outer)
    set(messages "upper must have 1 element" "cannot be copied" "cannot acquire f32.3. .* a newer scope is open")
    foreach(mistake message IN ZIP_LISTS mistakes messages)
        add_suite(fortran/${mistake} COMMAND ${expect} failure "${message}" ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:test_fortran> ${mistake})
    endforeach()

    add_executable(test_fortran_lifetimes bindings/fortran/lifetimes.f90)
    set_target_properties(test_fortran_lifetimes PROPERTIES COMPILE_OPTIONS
        "${ebb_fortran_warnings};-Wno-function-elimination;-fno-inline;-fopenmp" LINK_OPTIONS -fopenmp)
    target_link_libraries(test_fortran_lifetimes PRIVATE ebbpool::fortran)
    add_suite(fortran/lifetimes ENVIRONMENT OMP_WAIT_POLICY=passive COMMAND test_fortran_lifetimes)
    set(mistakes shared firstprivate wandering)
    set(messages "opened or closed by another. Declare it in a block" "vanished .* Call ebb_rewind"
        "keep being left open")
    foreach(mistake message IN ZIP_LISTS mistakes messages)
        add_suite(fortran/${mistake} COMMAND ${expect} failure "${message}" ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:test_fortran_lifetimes> ${mistake})
    endforeach()

    add_executable(test_fortran_sites bindings/fortran/sites.F90)
    set_target_properties(test_fortran_sites PROPERTIES COMPILE_OPTIONS
        "${ebb_fortran_warnings};-ffree-line-length-none")
    target_link_libraries(test_fortran_sites PRIVATE ebbpool::fortran)
    add_suite(fortran/sites ENVIRONMENT EBB_MODE=check COMMAND ${expect} failure
        "acquired at [^ ]*sites.F90:9, .* opened at [^ ]*sites.F90:8 " ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:test_fortran_sites>)

    include(CheckFunctionExists)
    check_function_exists(__libc_malloc ebb_has_libc_malloc)
    if(ebb_has_libc_malloc)
        add_library(count_mallocs OBJECT bindings/fortran/count_mallocs.c)
        add_executable(test_fortran_mallocs bindings/fortran/mallocs.f90)
        set_target_properties(test_fortran_mallocs PROPERTIES COMPILE_OPTIONS
            "${ebb_fortran_warnings};-Wno-function-elimination;-fno-inline")
        target_link_libraries(test_fortran_mallocs PRIVATE ebbpool::fortran count_mallocs)
        add_suite(fortran/mallocs COMMAND test_fortran_mallocs)
    endif()
endif()
