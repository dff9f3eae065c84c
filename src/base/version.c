#include <ebbpool/base.h>

int ebb_version(void) {
    return EBB_VERSION;
}
