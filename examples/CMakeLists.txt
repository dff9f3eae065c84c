add_compile_definitions(_POSIX_C_SOURCE=200809L _DARWIN_C_SOURCE)
add_compile_options(${ebb_warnings})

# The assembler finds a kernel file on the include path.
include_directories(.)

if(WIN32) # It has clock_gettime.
    link_libraries(winpthread)
endif()

# What `make demo` runs.
foreach(step plain scopes fused)
    add_executable(porting_${step} porting/${step}.c)
    target_compile_options(porting_${step} PRIVATE -fopenmp-simd -g)
    target_link_libraries(porting_${step} ebbpool_core)
endforeach()
add_custom_target(tour DEPENDS ebbpool_command porting_plain porting_scopes porting_fused)

link_libraries(ebbpool::ebbpool m)

add_executable(demo demo.c heat.c product.c $<IF:$<BOOL:${WIN32}>,windows,posix>/page_faults.c)
add_executable(devices devices.c)
add_executable(adapt adapt.c)
add_executable(cg cg.c)
add_executable(gmres gmres.c)
add_executable(stencil stencil.c)
add_executable(training_loop training_loop.c)

add_executable(porting_device porting/device.c)

set(ebb_gallery argmax deposit fused_cg histogram matmul random_walk softmax transpose)
set(ebb_gallery ${ebb_gallery} PARENT_SCOPE)
foreach(program IN LISTS ebb_gallery)
    add_executable(${program} gallery/${program}.c)
endforeach()

if(MPI_C_FOUND)
    foreach(program mpi_heat mpi_cg)
        add_executable(${program} ${program}.c)
        target_link_libraries(${program} MPI::MPI_C)
    endforeach()
endif()
if(EBB_NVCC)
    add_cuda_program(thrust_sort thrust_sort.cu)
endif()
