# Fortran has no templates, so ebb_acquire is written out here for each type, rank and kind of size.

function(append_from variable template)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${template})
    file(READ ${template} text)
    string(CONFIGURE "${text}" text @ONLY)
    set(${variable} "${${variable}}${text}" PARENT_SCOPE)
endfunction()

set(types "real(real32)" "real(real64)" "complex(real32)" "complex(real64)"
    "integer(int8)" "integer(int16)" "integer(int32)" "integer(int64)" "logical(kind=4)"
    "logical(c_bool)")
set(dtypes f32 f64 c64 c128 i8 i16 i32 i64 logical boolean)
set(specific_names)
set(specifics)
set(c_functions)
foreach(type dtype IN ZIP_LISTS types dtypes)
    append_from(c_functions new.f90.in)
    foreach(kind int32 int64)
        foreach(form scalar 1 2 3 4 5 6 7) # At rank 1, the bounds need no brackets.
            string(REPLACE scalar 1 rank ${form})
            math(EXPR safe_bits "56 / ${rank}") # Dims of this many bits cannot overflow their bytes.
            set(list "(:)")
            set(upper_list upper)
            set(lower_list lower)
            if(form STREQUAL scalar)
                set(list "")
                set(upper_list "[upper]")
                set(lower_list "[lower]")
            endif()
            set(bounds)
            foreach(axis RANGE 1 ${rank})
                list(APPEND bounds "l(${axis}):u(${axis})")
            endforeach()
            list(JOIN bounds ", " bounds)
            string(REGEX REPLACE "[lu]\\([1-7]\\)" "" colons "${bounds}")
            set(name acquire_${dtype}_${form}_${kind})
            string(APPEND specific_names "        module procedure ${name}\n")
            append_from(specifics acquire.f90.in)
        endforeach()
    endforeach()
endforeach()
configure_file(ebbpool.f90.in ebbpool.f90 @ONLY)

# Static, since a compiled module suits only the compiler that made it.
add_library(ebbpool_fortran STATIC ${on_demand} ${CMAKE_CURRENT_BINARY_DIR}/ebbpool.f90
    acquire.c scopes.c)
ebb_guard_sources(acquire.c scopes.c)
add_library(ebbpool::fortran ALIAS ebbpool_fortran)
set_target_properties(ebbpool_fortran PROPERTIES EXPORT_NAME fortran POSITION_INDEPENDENT_CODE ON
    C_VISIBILITY_PRESET hidden Fortran_FORMAT FREE
    Fortran_MODULE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/modules)
configure_file(ebbpool_here.h.in modules/ebbpool_here.h COPYONLY)
target_include_directories(ebbpool_fortran INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/modules>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/ebbpool/fortran>)
target_link_libraries(ebbpool_fortran PUBLIC ebbpool PRIVATE -pthread)
# Without stack arrays, gfortran's own code around a final procedure calls malloc. And the usual
# acquire stays short only if the full one is not inlined into it.
target_compile_options(ebbpool_fortran PRIVATE $<$<COMPILE_LANGUAGE:C>:${ebb_warnings}>
    "$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:${ebb_fortran_warnings};-fstack-arrays;-fno-inline-functions;-fno-inline-functions-called-once;-fno-semantic-interposition>")
