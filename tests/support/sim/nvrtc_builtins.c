/* The library that the simulated NVRTC must be able to open before it compiles anything. */
const int sim_nvrtc_builtins_version = SIM_MAJOR;
