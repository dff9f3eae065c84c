# The library under dlopen and dlclose: by itself, and in a plug-in that links it either way. And
# what a static link must bring along.

add_executable(unload packaging/unload.c)
target_link_libraries(unload PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
add_executable(unload_with_timer packaging/unload_with_timer.c)
target_link_libraries(unload_with_timer PRIVATE ${CMAKE_DL_LIBS})
add_suite(unload/shared COMMAND unload $<TARGET_FILE:ebbpool>)
foreach(library ebbpool static)
    add_library(plugin_${library} SHARED packaging/plugin.c)
    target_link_libraries(plugin_${library} PRIVATE ebbpool::${library} Threads::Threads)
    add_suite(unload/plugin/${library} COMMAND unload $<TARGET_FILE:plugin_${library}> plugin_pool)
    add_suite(unload/timer/${library} COMMAND unload_with_timer $<TARGET_FILE:plugin_${library}>)
endforeach()

add_executable(workspace_alone packaging/workspace_alone.c)
target_link_libraries(workspace_alone PRIVATE ebbpool::static)
add_suite(static/workspace ENVIRONMENT EBB_IDLE_SECONDS=0.1 COMMAND workspace_alone)

if(EBB_HAS_GLIBC AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    add_library(plugin_without_calls SHARED packaging/plugin_without_calls.c)
    target_link_libraries(plugin_without_calls PRIVATE ebbpool::ebbpool)
    add_suite(unload/plugin/without-calls COMMAND unload $<TARGET_FILE:plugin_without_calls> plugin_pool)
endif()
