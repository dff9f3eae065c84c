add_executable(demo demo.c heat.c)
target_compile_definitions(demo PRIVATE _POSIX_C_SOURCE=200809L _DARWIN_C_SOURCE)
target_compile_options(demo PRIVATE ${ebb_warnings})
target_link_libraries(demo PRIVATE ebbpool::ebbpool m)
