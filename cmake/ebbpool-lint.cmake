# ebbpool_lint(solver) adds the target solver_lint, which runs ebbpool-lint on that target's sources.
function(ebbpool_lint target)
    get_property(script GLOBAL PROPERTY ebbpool_lint_script)
    get_target_property(sources ${target} SOURCES)
    get_target_property(folder ${target} SOURCE_DIR)
    set(includes $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
    set(definitions $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
    set(commands)
    foreach(source ${sources})
        if(source MATCHES "\\.c$")
            set(language C)
        elseif(source MATCHES "\\.(cc|cpp|cxx)$")
            set(language CXX)
        else()
            continue()
        endif()
        get_target_property(standard ${target} ${language}_STANDARD)
        if(NOT standard AND language STREQUAL CXX AND CMAKE_CXX_STANDARD_DEFAULT MATCHES "98|11|14")
            set(standard 17) # It may come from a compile feature, which cannot be read yet.
        endif()
        list(APPEND commands COMMAND ${script} ${CMAKE_${language}_COMPILER} ${source}
            ${CMAKE_${language}${standard}_EXTENSION_COMPILE_OPTION}
            "$<$<BOOL:${includes}>:-I$<JOIN:${includes},$<SEMICOLON>-I>>"
            "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},$<SEMICOLON>-D>>")
    endforeach()
    add_custom_target(${target}_lint ${commands} WORKING_DIRECTORY ${folder} COMMAND_EXPAND_LISTS VERBATIM)
endfunction()
