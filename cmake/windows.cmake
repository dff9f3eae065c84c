# What the libraries need on Windows, with mingw-w64's gcc or clang.
set(system_libraries -ladvapi32 -lbcrypt -lntdll)

# gcc aligns the stack to 16 bytes, and yet spills AVX registers with instructions that need 32 (GCC
# bug 54412). With this flag, from binutils 2.38 on, the assembler writes the forms that need none.
# The macro tells the headers so.
set(flags_for_gcc -Wa,-muse-unaligned-vector-move -DEBB_UNALIGNED_VECTOR_MOVES)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    set(vector_move_flags ${flags_for_gcc})
endif()

# Windows looks for a DLL beside the program.
if(top_level)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

# Takes the targets that compile the library's sources. mingw-w64's isnan of a double would draw a
# warning of conversion to float.
function(ebb_adapt_to_windows)
    foreach(target ${ARGN})
        target_compile_options(${target} PRIVATE ${vector_move_flags} -Wno-float-conversion)
        target_compile_definitions(${target} PRIVATE _WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN)
    endforeach()
    foreach(library ebbpool ebbpool_static ebbpool_core)
        target_compile_options(${library} INTERFACE
            "$<$<OR:$<COMPILE_LANG_AND_ID:C,GNU>,$<COMPILE_LANG_AND_ID:CXX,GNU>>:${flags_for_gcc}>")
    endforeach()

    # Its name tells the version of the layouts, as a soname does. It needs no DLL of the compiler's.
    set_target_properties(ebbpool PROPERTIES SUFFIX -${abi_version}.dll)
    target_link_options(ebbpool PRIVATE -static)

    # The objects are the DLL's too. Their marks for export would make a user's DLL export ebbpool,
    # and then nothing that it had not marked itself.
    add_custom_command(TARGET ebbpool_static POST_BUILD
        COMMAND ${CMAKE_OBJCOPY} --remove-section .drectve $<TARGET_FILE:ebbpool_static>)
endfunction()
