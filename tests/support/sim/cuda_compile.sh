#!/bin/sh
# Compiles the CUDA source on standard input as host C++ into $1.
set -eu
source=$(cat)
{
    printf '%s\n' "$source"
    printf '%s\n' "$source" | sed -En 's/.*extern "C" __global__ void [A-Z_]+ ([A-Za-z0-9_]+).*/SIM_ENTRY(\1)/p'
} | c++ -std=c++20 -O1 -w -Wno-narrowing -fno-exceptions -fPIC -shared \
    -include "$(dirname "$0")/cuda_device.hpp" -x c++ - -o "$1"
