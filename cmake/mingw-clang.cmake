# A toolchain file: as mingw-gcc.cmake, with clang and lld over gcc's libraries, and no Fortran. It
# uses the Universal C Runtime, as MSYS2 does, and not msvcrt.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER clang)
set(CMAKE_CXX_COMPILER clang++)
foreach(language C CXX)
    set(CMAKE_${language}_COMPILER_TARGET x86_64-w64-mingw32)
    set(CMAKE_${language}_FLAGS_INIT "-D_UCRT -D__MSVCRT_VERSION__=0xE00")
    set(CMAKE_${language}_STANDARD_LIBRARIES "-lmingwex -lucrt" CACHE STRING "")
endforeach()
set(CMAKE_OBJCOPY x86_64-w64-mingw32-objcopy CACHE FILEPATH "")
set(CMAKE_OBJDUMP x86_64-w64-mingw32-objdump CACHE FILEPATH "")
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)

# clang does not find Debian's folder, whose name ends in "-posix".
execute_process(COMMAND x86_64-w64-mingw32-gcc-posix -print-libgcc-file-name OUTPUT_VARIABLE libgcc)
get_filename_component(gcc_folder ${libgcc} DIRECTORY)
string(APPEND CMAKE_CXX_FLAGS_INIT
    " -isystem ${gcc_folder}/include/c++ -isystem ${gcc_folder}/include/c++/x86_64-w64-mingw32")
foreach(kind EXE SHARED MODULE)
    set(CMAKE_${kind}_LINKER_FLAGS_INIT "-fuse-ld=lld -L${gcc_folder}")
endforeach()
