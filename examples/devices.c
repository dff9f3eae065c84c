/* Lists the devices, and says why the others are absent. */
#include <ebbpool.h>

int main(void) {
    return ebb_print_devices(stdout) != EBB_OK;
}
