#include "shim/version.h"

#include <LinearMath/btScalar.h>

int get_bullet_version() {
    return btGetVersion();
}
