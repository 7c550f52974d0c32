/* The flight recorder: the most recent chunks, compressed, in memory. */
#ifndef YP_RECORDER_FLIGHT_H
#define YP_RECORDER_FLIGHT_H

#include "recorder/sink.h"

struct yp_kept;

struct yp_shelf {
    struct yp_kept *first, *last;
    uint64_t bytes;
};

struct yp_flight {
    uint64_t keep_ns, keep_bytes;
    struct yp_shelf names, log, events;
    uint64_t newest; /* segment */
    uint64_t newest_ns;
    uint64_t dropped; /* the segments up to this one have lost their start */
    uint64_t kept_from_ns;
};

/* What a chunk is: names, which are all kept, the log, or else part of the segment so numbered. */
#define YP_FLIGHT_NAMES UINT64_C(0)
#define YP_FLIGHT_LOG UINT64_MAX

/* Segments are dropped whole, so none may last longer than this. */
uint64_t yp_flight_segment_ns(const struct yp_flight *flight);

/* False when memory runs out, or names alone take 64 MiB. */
bool yp_flight_keep(struct yp_flight *flight, uint64_t segment, struct yp_chunk_header header,
                    const uint8_t *parts);
/* Before the last write: drops the oldest segments until all fits in `bytes`, or one is left. */
void yp_flight_shrink(struct yp_flight *flight, uint64_t bytes);
enum yp_end_reason yp_flight_write(const struct yp_flight *flight, struct yp_sink *sink);
void yp_flight_clear(struct yp_flight *flight);

#endif
