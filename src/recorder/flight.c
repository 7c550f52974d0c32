#include "recorder/flight.h"

#include <stdlib.h>
#include <string.h>

#include "recorder/clock.h"

enum { MAX_NAME_BYTES = 64 << 20 };

struct yp_kept {
    struct yp_kept *next;
    uint64_t segment, arrival_ns;
    size_t size;
    struct yp_chunk_header header;
    uint8_t parts[];
};

uint64_t
yp_flight_segment_ns(const struct yp_flight *flight)
{
    return flight->keep_ns / 8;
}

static void
drop_first(struct yp_shelf *shelf)
{
    struct yp_kept *kept = shelf->first;
    shelf->first = kept->next;
    free(kept);
}

static void
forget_the_old(struct yp_flight *flight, uint64_t now_ns)
{
    uint64_t longest = flight->keep_ns + yp_flight_segment_ns(flight);
    for (struct yp_kept *kept = NULL; (kept = flight->recent.first) != flight->recent.last;) {
        bool stale = flight->keep_ns && now_ns - kept->arrival_ns > longest;
        bool orphan = kept->segment <= flight->dropped;
        if (kept->segment == flight->newest) return;
        if (!stale && !orphan && flight->bytes <= flight->keep_bytes) return;
        if (!orphan && kept->segment != YP_FLIGHT_LOG) flight->dropped = kept->segment;
        flight->kept_from_ns = kept->arrival_ns;
        flight->bytes -= kept->size;
        drop_first(&flight->recent);
    }
}

bool
yp_flight_keep(struct yp_flight *flight, uint64_t segment, struct yp_chunk_header header,
               const uint8_t *parts)
{
    size_t size = (size_t)header.size[0] + header.size[1];
    struct yp_kept *kept = malloc(sizeof *kept + size);
    if (!kept) return false;
    *kept = (struct yp_kept){NULL, segment, yp_clock_ns(), sizeof *kept + size, header};
    memcpy(kept->parts, parts, size);

    struct yp_shelf *shelf = segment == YP_FLIGHT_NAMES ? &flight->names : &flight->recent;
    *(shelf->first ? &shelf->last->next : &shelf->first) = kept;
    shelf->last = kept;
    if (segment == YP_FLIGHT_NAMES) return (flight->name_bytes += kept->size) <= MAX_NAME_BYTES;
    if (header.kind == YP_CHUNK_SEGMENT) flight->newest = segment;
    flight->bytes += kept->size;
    forget_the_old(flight, kept->arrival_ns);
    return true;
}

enum yp_end_reason
yp_flight_write(const struct yp_flight *flight, struct yp_sink *sink)
{
    enum yp_end_reason failure = YP_END_STOPPED;
    for (const struct yp_kept *kept = flight->names.first; kept && !failure; kept = kept->next)
        failure = yp_sink_append(sink, kept->header, kept->parts);
    for (const struct yp_kept *kept = flight->recent.first; kept && !failure; kept = kept->next) {
        if (kept->segment > flight->dropped)
            failure = yp_sink_append(sink, kept->header, kept->parts);
    }
    return failure;
}

void
yp_flight_clear(struct yp_flight *flight)
{
    while (flight->names.first) drop_first(&flight->names);
    while (flight->recent.first) drop_first(&flight->recent);
}
