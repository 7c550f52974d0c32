#include "recorder/flight.h"

#include <stdlib.h>
#include <string.h>

#include "recorder/clock.h"

enum { MAX_NAME_BYTES = 64 << 20, SEGMENT_NS_BY_SIZE = 100 * YP_MILLISECOND };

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
    if (flight->keep_ns) return flight->keep_ns / 8;
    /* Or a quiet Ractor would go on adding to a segment whose start a busy one has pushed out. */
    return flight->keep_bytes ? SEGMENT_NS_BY_SIZE : 0;
}

static void
drop_first(struct yp_shelf *shelf)
{
    struct yp_kept *kept = shelf->first;
    shelf->first = kept->next;
    shelf->bytes -= kept->size;
    free(kept);
}

static bool
is_surplus(const struct yp_flight *flight, const struct yp_kept *kept, uint64_t now_ns)
{
    uint64_t longest = flight->keep_ns + yp_flight_segment_ns(flight);
    return (flight->keep_ns && now_ns - kept->arrival_ns > longest) ||
           flight->events.bytes + flight->log.bytes > flight->keep_bytes;
}

static void
forget_the_old(struct yp_flight *flight, uint64_t now_ns)
{
    for (;;) {
        /* The newest segment stays, since more of it is to come; so does its log, if that fits. */
        const struct yp_kept *events = flight->events.first, *log = flight->log.first;
        if (events && events->segment == flight->newest) events = NULL;
        if (log && log->arrival_ns >= flight->newest_ns &&
            flight->log.bytes <= flight->keep_bytes / 2)
            log = NULL;
        bool orphan = events && events->segment <= flight->dropped;
        bool log_first = !orphan && log && (!events || log->arrival_ns < events->arrival_ns);
        const struct yp_kept *oldest = log_first ? log : events;
        if (!oldest || !(orphan || is_surplus(flight, oldest, now_ns))) return;
        if (!log_first && !orphan) flight->dropped = oldest->segment;
        if (flight->kept_from_ns < oldest->arrival_ns) flight->kept_from_ns = oldest->arrival_ns;
        drop_first(log_first ? &flight->log : &flight->events);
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

    struct yp_shelf *shelf = &flight->events;
    if (segment == YP_FLIGHT_NAMES) shelf = &flight->names;
    if (segment == YP_FLIGHT_LOG) shelf = &flight->log;
    shelf->bytes += kept->size;
    *(shelf->first ? &shelf->last->next : &shelf->first) = kept;
    shelf->last = kept;
    if (segment == YP_FLIGHT_NAMES) return shelf->bytes <= MAX_NAME_BYTES;
    if (header.kind == YP_CHUNK_SEGMENT) {
        flight->newest = segment;
        flight->newest_ns = kept->arrival_ns;
    }
    forget_the_old(flight, kept->arrival_ns);
    return true;
}

void
yp_flight_shrink(struct yp_flight *flight, uint64_t bytes)
{
    flight->keep_ns = 0;
    flight->keep_bytes = bytes > flight->names.bytes ? bytes - flight->names.bytes : 0;
    forget_the_old(flight, 0);
}

enum yp_end_reason
yp_flight_write(const struct yp_flight *flight, struct yp_sink *sink)
{
    const struct yp_shelf *shelves[] = {&flight->names, &flight->log, &flight->events};
    enum yp_end_reason failure = YP_END_STOPPED;
    for (size_t i = 0; i < sizeof shelves / sizeof(const struct yp_shelf *); i++) {
        for (const struct yp_kept *kept = shelves[i]->first; kept && !failure; kept = kept->next) {
            if (kept->segment == YP_FLIGHT_NAMES || kept->segment > flight->dropped)
                failure = yp_sink_append(sink, kept->header, kept->parts);
        }
    }
    return failure;
}

void
yp_flight_clear(struct yp_flight *flight)
{
    while (flight->names.first) drop_first(&flight->names);
    while (flight->log.first) drop_first(&flight->log);
    while (flight->events.first) drop_first(&flight->events);
}
