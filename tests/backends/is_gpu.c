/* Succeeds if the device that is named is a GPU. An OpenCL device may be a CPU. */
#include "device/place.h"

int main(int argc, char **argv) {
    ebb_place place;
    return argc != 2 || ebb_find_place(argv[1], &place) != EBB_OK || !place.device->facts.is_gpu;
}
