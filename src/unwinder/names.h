/* Gives functions the ids and names that a recording has for them. */
#ifndef YP_UNWINDER_NAMES_H
#define YP_UNWINDER_NAMES_H

#include "unwinder/library.h"

struct yp_native_frame {
    const struct yp_library *library;
    struct yp_native_function *function; /* NULL if the library doesn't say where that begins */
    uint64_t address;
};

/* Puts the frames' ids in the capture, and the names of new ones in place of its stack. Returns for
 * how many there was room. */
uint32_t yp_name_frames(struct yp_exchange *exchange, struct yp_capture *capture,
                        const struct yp_native_frame *frames, uint32_t count);

#endif
