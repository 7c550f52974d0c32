/* The libraries that the program has mapped.
 *
 * The dynamic loader is never asked, as that takes its lock. The kernel's list is read when an
 * address is in no known library, or when a library is no longer where it was. That is checked
 * once for each batch of captures, after all of them were taken. */
#ifndef YP_UNWINDER_LIBRARIES_H
#define YP_UNWINDER_LIBRARIES_H

#include <stdio.h>

#include "unwinder/library.h"

struct yp_libraries {
    struct yp_exchange *exchange;
    FILE *maps;
    Dwfl *dwfl;
    struct yp_library *all;
    struct yp_address_range vacated; /* covers all that have been unloaded */
    uint64_t serials;
    uint64_t batch, updated_in_batch, resting_until_batch;
    bool outdated;
};

struct yp_libraries *yp_libraries_new(struct yp_exchange *exchange);
void yp_libraries_next_batch(struct yp_libraries *libraries);

/* Reads the list again, but not within an unwind. False if that could be of no use. */
bool yp_libraries_update(struct yp_libraries *libraries);
/* The update found nothing, so for a while an unknown address is no reason for another. */
void yp_libraries_rest(struct yp_libraries *libraries);

/* NULL if none is known to be there now. */
struct yp_library *yp_library_at(struct yp_libraries *libraries, uint64_t address);

#endif
