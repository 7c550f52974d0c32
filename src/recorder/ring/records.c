#include "recorder/ring/records.h"

#include <stdlib.h>

#include "format/bytes.h"

/* The size is known last, so it gets a LEB128 number padded to a fixed width. */
enum { SIZE_BYTES = 4, WAKE_SIZE = 256 << 10, FULL_SIZE = YP_MAX_PART - YP_MAX_RECORD };

static __attribute__((noinline, cold)) bool
grow(struct yp_records *records, size_t size)
{
    size_t capacity = 2 * (records->size + size);
    uint8_t *grown = realloc(records->bytes, capacity);
    records->broken |= !grown;
    if (!grown) return false;
    records->bytes = grown;
    records->capacity = capacity;
    return true;
}

static inline bool
has_room(struct yp_records *records, size_t size)
{
    return records->size + size <= records->capacity || grow(records, size);
}

static inline void
append(struct yp_records *records, const void *bytes, size_t size)
{
    if (!size || !has_room(records, size)) return;
    memcpy(records->bytes + records->size, bytes, size);
    records->size += size;
}

/* Whether it tells of one moment, so that a flight recorder can drop it once that is old. */
static bool
is_logged(enum yp_record_type type)
{
    switch (type) {
    case YP_RECORD_MARK:
    case YP_RECORD_MARK_BEGUN:
    case YP_RECORD_FIBER:
    case YP_RECORD_QUERY:
    case YP_RECORD_COLLECTION:
    case YP_RECORD_PAUSE:
    case YP_RECORD_HEAP:
    case YP_RECORD_NATIVE_STACKS:
    case YP_RECORD_SURVIVORS:
    case YP_RECORD_CENSUS: return true;
    default: return false;
    }
}

struct yp_records *
yp_record_begin(struct yp_channel *channel, enum yp_record_type type)
{
    struct yp_records *records =
        &channel->records[is_logged(type) ? YP_RECORDS_LOG : YP_RECORDS_NAMES];
    pthread_mutex_lock(&channel->lock);
    while (records->size >= FULL_SIZE) yp_channel_stall(channel);
    records->start = records->size;
    records->broken = false;
    append(records, (const uint8_t[1 + SIZE_BYTES]){(uint8_t)type}, 1 + SIZE_BYTES);
    return records;
}

void
yp_record_end(struct yp_records *records)
{
    if (records->broken || records->size - records->start > YP_MAX_RECORD) {
        records->size = records->start;
        yp_channel_fail(records->channel, YP_END_EXHAUSTED);
    } else {
        size_t size = records->size - records->start - 1 - SIZE_BYTES;
        for (size_t i = 1; i <= SIZE_BYTES; i++, size >>= 7)
            records->bytes[records->start + i] = (uint8_t)((size & 0x7f) | (i < SIZE_BYTES) << 7);
    }
    if (records->size >= WAKE_SIZE && !records->channel->has_work)
        yp_channel_wake(records->channel);
    pthread_mutex_unlock(&records->channel->lock);
}

void
yp_record_u8(struct yp_records *records, uint8_t value)
{
    append(records, &value, 1);
}

void
yp_record_uint(struct yp_records *records, uint64_t value)
{
    if (has_room(records, YP_MAX_UINT_SIZE))
        records->size =
            (size_t)(yp_put_uint(records->bytes + records->size, value) - records->bytes);
}

void
yp_record_int(struct yp_records *records, int64_t value)
{
    yp_record_uint(records, yp_zigzag(value));
}

void
yp_record_str(struct yp_records *records, const char *bytes, size_t size)
{
    if (size > YP_MAX_STRING) size = YP_MAX_STRING;
    yp_record_uint(records, size);
    append(records, bytes, size);
}

void
yp_record_cstr(struct yp_records *records, const char *text)
{
    yp_record_str(records, text, strlen(text));
}

size_t
yp_records_preamble_size(const struct yp_records *records)
{
    const uint8_t *at = records->bytes, *end = at + records->size;
    for (uint64_t size = 0; at < end && *at <= YP_RECORD_COSTS; at += size) {
        at++;
        yp_get_uint(&at, end, &size);
    }
    return (size_t)(at - records->bytes);
}
