# Gives ebbpool::ebbpool, the shared library, and ebbpool::static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/ebbpool-targets.cmake)
