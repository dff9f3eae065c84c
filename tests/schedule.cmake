# Which suites `make test` leaves to `make test-all`, and how CTest runs them side by side.

# Each takes what a quicker suite checks through one more compiler, driver or interpreter.
set(exhaustive
    "/intel(/|$)"
    "^operations/(opencl|simulated-metal)/"
    "^(primitives/(opencl|simulated-metal|.*/all-types)|real-nvrtc/primitives)$"
    "^(all-conversions/|footprint/many-phases$|idle/(opencl|simulated-metal)$)"
    "^(example/gmres/opencl|example/.*/simulated-metal|mpi/cg/simulated-cuda|spied/opencl)$"
    "^sparse/(opencl|simulated-metal|.*/all-types)$"
    "^(expressions/(opencl|simulated-[a-z]+)|(expressions|against-numpy)/.*/long)$"
    "^real-nvrtc/(conformance|operations|expressions|sparse|12\\.0/)"
    "^(example|one-text).*/real-nvrtc$"
    "^demo/simulated-cuda/builtin$"
    "^(misuse/(asan|valgrind|clang)|mistakes/all|oclgrind/.*|gpu-check/(opencl|metal|script))$"
    "^(conformance/(opencl/track|(opencl|simulated-[a-z]+)/off)|example/training_loop/full-size)$"
    "^one-text/((includes|names|phases|settings)/opencl|[^d].*/simulated-metal|spellings/simulated-cuda)$"
    "^(subproject|parent_flags|make-install|new-clang)$")

# These start first, so that none is left to run alone at the end.
set(long "^(operations|conformance|spied|one-text|real-nvrtc|misuse|oclgrind|subproject|parent_flags)")

get_property(suites DIRECTORY PROPERTY TESTS)
foreach(suite IN LISTS suites)
    foreach(pattern IN LISTS exhaustive)
        if(suite MATCHES "${pattern}")
            set_tests_properties(${suite} PROPERTIES LABELS exhaustive)
        endif()
    endforeach()
    if(suite MATCHES "${long}")
        set_tests_properties(${suite} PROPERTIES COST 1)
    endif()
    # The modes of one suite need the same kernels. In turn, only the first has to compile them.
    if(suite MATCHES "^(conformance|operations)/(opencl|simulated-[a-z]+)/")
        set_tests_properties(${suite} PROPERTIES RESOURCE_LOCK ${CMAKE_MATCH_0} COST 2)
    endif()
endforeach()
