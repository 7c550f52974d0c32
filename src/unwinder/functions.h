/* Where each function of a library is: from its symbols, or else from its unwind tables. libdw's
 * own search reads every symbol for each address. */
#ifndef YP_UNWINDER_FUNCTIONS_H
#define YP_UNWINDER_FUNCTIONS_H

#include <elfutils/libdwfl.h>

#include "recorder/native/exchange.h"

/* What lies further out than an edge belongs to another of Ruby's frames. */
enum yp_edge {
    YP_NO_EDGE,
    YP_EDGE,     /* the VM begins to run a frame here */
    YP_THE_LOOP, /* and interprets it here, which is that frame's own time */
};

struct yp_native_function {
    struct yp_address_range code;
    const char *symbol; /* or NULL */
    uint32_t id;        /* 0 until it is named */
    enum yp_edge edge;
};

struct yp_functions {
    struct yp_native_function *all; /* by address; for `free` */
    size_t count;
};

struct yp_functions yp_functions_read(Dwfl_Module *module, uint64_t vm_loop);
/* Or NULL. */
struct yp_native_function *yp_function_at(const struct yp_functions *functions, uint64_t address);

#endif
