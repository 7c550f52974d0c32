#ifndef YP_FORMAT_EVENTS_H
#define YP_FORMAT_EVENTS_H

#include <stddef.h>
#include <stdint.h>

/* Adds the events in `ops` to `counts`, by tag, and returns how many there were. The bytes begin
 * with `carry` numbers that belong to an earlier event. */
uint64_t yp_events_tally(const uint8_t *ops, size_t size, uint64_t carry, uint64_t counts[256]);

#endif
