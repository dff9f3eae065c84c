# Built by `pip install examples/numpy_extension`. Outside this tree, use find_package(ebbpool).
cmake_minimum_required(VERSION 3.18)
project(activations C)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
add_subdirectory(../.. ebbpool EXCLUDE_FROM_ALL)

python_add_library(activations MODULE WITH_SOABI activations.c)
target_include_directories(activations PRIVATE ..) # The assembler finds the kernel file there.
target_link_libraries(activations PRIVATE ebbpool::static)
install(TARGETS activations DESTINATION .)
