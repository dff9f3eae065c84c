# A toolchain file: as mingw-gcc.cmake, with clang and lld over gcc's libraries, and for C alone. It
# uses the Universal C Runtime, as MSYS2 does, and not msvcrt.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER clang)
set(CMAKE_C_COMPILER_TARGET x86_64-w64-mingw32)
set(CMAKE_C_FLAGS_INIT "-D_UCRT -D__MSVCRT_VERSION__=0xE00")
set(CMAKE_C_STANDARD_LIBRARIES "-lmingwex -lucrt" CACHE STRING "")
set(CMAKE_CXX_COMPILER NOTFOUND)
set(CMAKE_DISABLE_FIND_PACKAGE_OpenMP ON) # Debian has no libomp for Windows.
set(CMAKE_OBJCOPY x86_64-w64-mingw32-objcopy CACHE FILEPATH "")
set(CMAKE_OBJDUMP x86_64-w64-mingw32-objdump CACHE FILEPATH "")
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)

execute_process(COMMAND x86_64-w64-mingw32-gcc-posix -print-libgcc-file-name OUTPUT_VARIABLE libgcc)
get_filename_component(gcc_folder ${libgcc} DIRECTORY)
foreach(kind EXE SHARED MODULE)
    set(CMAKE_${kind}_LINKER_FLAGS_INIT "-fuse-ld=lld -L${gcc_folder}")
endforeach()
