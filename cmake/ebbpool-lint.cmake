# ebbpool_lint(solver) adds the target solver_lint, which runs ebbpool-lint on that target's sources.
# Generator expressions list them, so that conditional ones count, and those that are added later.
function(ebbpool_lint target)
    get_property(script GLOBAL PROPERTY ebbpool_lint_script)
    get_target_property(folder ${target} SOURCE_DIR)
    set(includes $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
    set(definitions $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)

    # Options may depend on the language, which only a generated file can know.
    set(options_stem ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}_lint_$<CONFIG>)
    set(options "$<FILTER:$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>,INCLUDE,^-([DUfm]|std=)[-+=.0-9A-Za-z_]+$>")
    file(GENERATE OUTPUT ${options_stem}.$<COMPILE_LANGUAGE> CONTENT "$<JOIN:${options},\n>\n")

    set(suffixes_C "c")
    set(suffixes_CXX "cc|cpp|cxx|c[+][+]|C")
    set(commands)
    set(all_sources)
    foreach(language C CXX)
        if(NOT CMAKE_${language}_COMPILER_LOADED)
            continue()
        endif()
        get_target_property(standard ${target} ${language}_STANDARD)
        if(NOT standard AND language STREQUAL CXX AND CMAKE_CXX_STANDARD_DEFAULT MATCHES "98|11|14")
            set(standard 17) # It may come from a compile feature, which cannot be read yet.
        endif()
        string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
        separate_arguments(flags UNIX_COMMAND "${CMAKE_${language}_FLAGS} ${CMAKE_${language}_FLAGS_${type}}")
        set(sources "$<FILTER:$<TARGET_PROPERTY:${target},SOURCES>,INCLUDE,[.](${suffixes_${language}})$>")
        string(APPEND all_sources "${sources}")
        list(APPEND commands COMMAND "$<IF:$<BOOL:${sources}>,${script},true>" ${CMAKE_${language}_COMPILER}
            ${CMAKE_${language}${standard}_EXTENSION_COMPILE_OPTION} ${flags} @${options_stem}.${language}
            "$<$<BOOL:${includes}>:-I$<JOIN:${includes},$<SEMICOLON>-I>>"
            "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},$<SEMICOLON>-D>>" "${sources}")
    endforeach()
    # With no source at all, the script refuses.
    add_custom_target(${target}_lint ${commands} COMMAND "$<IF:$<BOOL:${all_sources}>,true,${script}>" cc ${target}
        WORKING_DIRECTORY ${folder} COMMAND_EXPAND_LISTS VERBATIM)
endfunction()
