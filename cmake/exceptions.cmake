# Sets exception_flag to what users' C sources need, so that a C++ exception which passes through them
# ends their scopes. It is empty for a compiler that has no unwinder to link, such as Debian's musl-gcc.
include(CheckCSourceCompiles)
include(CMakePushCheckState)

cmake_push_check_state(RESET)
set(CMAKE_REQUIRED_FLAGS "-fexceptions -w")
check_c_source_compiles("
    static void (*volatile call)(int *);
    static void end(int *variable) { call(variable); }
    int main(void) { int variable __attribute__((cleanup(end))) = 0; call(&variable); return 0; }"
    EBB_CAN_UNWIND)
cmake_pop_check_state()

set(exception_flag)
if(EBB_CAN_UNWIND)
    set(exception_flag -fexceptions)
endif()
