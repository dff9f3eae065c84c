# The library under dlopen and dlclose: by itself, and in a plug-in that links it either way.

add_executable(unload packaging/unload.c)
target_link_libraries(unload PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_suite(unload/shared COMMAND unload $<TARGET_FILE:ebbpool>)
foreach(library ebbpool static)
    add_library(plugin_${library} SHARED packaging/plugin.c)
    target_link_libraries(plugin_${library} PRIVATE ebbpool::${library} Threads::Threads)
    add_suite(unload/plugin/${library} COMMAND unload $<TARGET_FILE:plugin_${library}> plugin_pool)
endforeach()
