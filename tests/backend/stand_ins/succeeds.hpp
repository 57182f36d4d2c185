#pragma once

/// Defines a vendor's function that does nothing, and ignores whatever it is passed.
#define SUCCEEDS(name)                                                                                       \
    int name() {                                                                                             \
        return 0;                                                                                            \
    }
