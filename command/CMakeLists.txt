# The ebbpool command, and the two libraries that it preloads. It finds those from its own place, so
# the build has the layout of an install.
set(bin_to_lib ../lib)
if(EBB_INSTALL)
    file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
endif()
set(bin ${PROJECT_BINARY_DIR}/bin)

add_compile_definitions(_GNU_SOURCE _DARWIN_C_SOURCE)
add_compile_options(${ebb_warnings} -Wconversion -Wmissing-prototypes)
include_directories(BEFORE . ../src ../include)
file(GLOB_RECURSE command_sources *.c)
ebb_guard_sources(${command_sources})

add_executable(ebbpool_command main.c command.c)
set_target_properties(ebbpool_command PROPERTIES OUTPUT_NAME ebbpool RUNTIME_OUTPUT_DIRECTORY ${bin})
target_link_libraries(ebbpool_command PRIVATE ebbpool_core)
ebb_guard_link(ebbpool_command)

if(EBB_HAS_GLIBC)
    file(GLOB profile_sources CONFIGURE_DEPENDS profile/*.c)
    target_sources(ebbpool_command PRIVATE elf_file.c launch.c run.c ${profile_sources})
    target_compile_definitions(ebbpool_command PRIVATE EBB_CAN_PRELOAD EBB_BIN_TO_LIB="${bin_to_lib}")

    set(family preload/callers.c preload/family.c preload/next.c preload/postponed.c)
    add_library(ebbpool_run MODULE ${family} preload/arenas.c preload/glibc_heap.c preload/fork_and_exit.c
        preload/redirect.c preload/mappings.c preload/namespaces.c preload/run.c preload/sleeps.c preload/statistics.c
        preload/user_settings.c)
    target_link_libraries(ebbpool_run PRIVATE ebbpool_core)
    add_library(ebbpool_profile MODULE ${family} preload/profile.c preload/ledger.c preload/memos.c
        preload/modules.c preload/stacks.c ../src/os/posix/system_file.c)
    # The unwinder that the program uses calls malloc under a lock, so the profiler has its own.
    target_link_options(ebbpool_profile PRIVATE -static-libgcc)

    foreach(library ebbpool_run ebbpool_profile)
        set_target_properties(${library} PROPERTIES C_VISIBILITY_PRESET hidden
            LIBRARY_OUTPUT_DIRECTORY ${bin}/${bin_to_lib}/ebbpool)
        target_compile_options(${library} PRIVATE -ftls-model=initial-exec -fno-builtin)
        target_link_libraries(${library} PRIVATE -pthread ${CMAKE_DL_LIBS})
        ebb_guard_link(${library})
        # Starting first, it also sees what other libraries' constructors allocate.
        target_link_options(${library} PRIVATE LINKER:-z,initfirst,-z,now,-Bsymbolic-functions,--exclude-libs,ALL,--as-needed)

        add_library(${library}_stub MODULE preload/stub.c)
        set_target_properties(${library}_stub PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${bin}/${bin_to_lib}/ebbpool)
        set(options ${CMAKE_CURRENT_BINARY_DIR}/${library}_stub.options) # CMake would double a $ in a flag.
        file(GENERATE OUTPUT ${options} CONTENT "--auxiliary=$ORIGIN/lib${library}.so\n")
        target_link_options(${library}_stub PRIVATE -nostdlib LINKER:@${options})
        add_dependencies(ebbpool_command ${library} ${library}_stub)
    endforeach()
endif()

function(ebb_install_command bin_folder lib_folder)
    install(TARGETS ebbpool_command DESTINATION ${bin_folder})
    if(TARGET ebbpool_run)
        install(TARGETS ebbpool_run ebbpool_run_stub ebbpool_profile ebbpool_profile_stub
            DESTINATION ${lib_folder}/ebbpool)
    endif()
endfunction()
