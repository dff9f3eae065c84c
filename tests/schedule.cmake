# What keeps `make test` short: the programs that it hardly optimises, the suites that it leaves to
# `make test-all`, and how CTest runs them side by side.

# Optimising a kernel's loops for the CPU takes most of its build. The first programs run theirs on
# devices, or have none, and the others repeat what test_conformance has optimised.
foreach(name opencl faulty_opencl metal simulated_mac cuda simulated operations_as_on_a_mac)
    if(TARGET test_${name})
        target_compile_options(test_${name} PRIVATE -O0)
    endif()
endforeach()
foreach(name openmp operations primitives sparse expressions spied)
    if(TARGET test_${name} AND CMAKE_BUILD_TYPE STREQUAL Release)
        target_compile_options(test_${name} PRIVATE -O1)
    endif()
endforeach()

# Each takes what a quicker suite checks through one more compiler, driver or interpreter.
set(exhaustive
    "/intel(/|$)"
    "^operations/(opencl|simulated-metal)/"
    "^(primitives/(opencl|simulated-metal|.*/all-types)|real-nvrtc/primitives)$"
    "^(all-conversions/|footprint/many-phases$|idle/(opencl|simulated-metal)$)"
    "^example/(.*/simulated-metal|(gmres|argmax|deposit|fused_cg|histogram|random_walk|softmax|transpose)/opencl)$"
    "^(mpi/cg/simulated-cuda|spied/(opencl|simulated-cuda/all-modes))$"
    "^sparse/(opencl|simulated-metal|.*/all-types)$"
    "^(expressions/(opencl|simulated-[a-z]+)|(expressions|against-numpy)/.*/long)$"
    "^real-nvrtc/(conformance|operations|expressions|sparse|12\\.0/)"
    "^(example|one-text).*/real-nvrtc$"
    "^demo/simulated-cuda/builtin$"
    "^(misuse/(asan|valgrind|clang)|mistakes/all|oclgrind/.*|gpu-check/(opencl|metal|script))$"
    "^(conformance/((opencl|simulated-metal)/track|(opencl|simulated-[a-z]+)/off)|example/training_loop/full-size)$"
    "^one-text/([^d].*/(opencl|simulated-metal)|spellings/simulated-cuda)$"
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
