/* Where each function of a library is: from its symbols, or else from its unwind tables. libdw's
 * own search reads every symbol for each address. */
#ifndef YP_UNWINDER_FUNCTIONS_H
#define YP_UNWINDER_FUNCTIONS_H

#include <elfutils/libdwfl.h>

#include "recorder/native/exchange.h"

struct yp_function {
    struct yp_address_range code;
    const char *symbol; /* or NULL */
    uint32_t id;        /* 0 until it is named */
    /* The VM runs a Ruby frame here, or calls a C one. What lies further out is another frame's. */
    bool edge;
};

struct yp_functions {
    struct yp_function *all; /* by address; for `free` */
    size_t count;
};

struct yp_functions yp_functions_read(Dwfl_Module *module, uint64_t vm_loop);
/* Or NULL. */
struct yp_function *yp_function_at(const struct yp_functions *functions, uint64_t address);

#endif
