#include "format/header.h"

#include "format/bytes.h"

enum { FILE_CHECKED = YP_FILE_HEADER_SIZE - 8, CHUNK_CHECKED = YP_CHUNK_HEADER_SIZE - 8 };

/* One-to-one in each argument, so a change to any one word changes the sum. */
static uint64_t
mix(uint64_t sum, uint64_t word)
{
    sum = (sum ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return sum ^ sum >> 32;
}

uint64_t
yp_checksum(const void *bytes, size_t size, uint64_t seed)
{
    const uint8_t *in = bytes;
    uint64_t sum = seed ^ size;
    for (; size >= 8; size -= 8, in += 8) sum = mix(sum, yp_get_u64(in));
    if (size == 0) return sum;
    uint64_t last = 0;
    memcpy(&last, in, size);
    return mix(sum, last);
}

void
yp_file_header_put(uint8_t out[YP_FILE_HEADER_SIZE], const struct yp_file_header *header)
{
    uint8_t *at = yp_put_u64(out, yp_get_u64((const uint8_t *)YP_FILE_MAGIC));
    at = yp_put_u32(at, header->version);
    at = yp_put_u32(at, header->pid);
    at = yp_put_u64(at, header->run);
    yp_put_u64(at, yp_checksum(out, FILE_CHECKED, 0));
}

enum yp_header_status
yp_file_header_get(const uint8_t in[YP_FILE_HEADER_SIZE], struct yp_file_header *header)
{
    if (memcmp(in, YP_FILE_MAGIC, 8) != 0) return YP_HEADER_FOREIGN;
    header->version = yp_get_u32(in + 8);
    header->pid = yp_get_u32(in + 12);
    header->run = yp_get_u64(in + 16);
    if (header->version > YP_FORMAT_VERSION) return YP_HEADER_NEWER;
    bool whole = yp_get_u64(in + FILE_CHECKED) == yp_checksum(in, FILE_CHECKED, 0);
    return whole ? YP_HEADER_OK : YP_HEADER_DAMAGED;
}

void
yp_chunk_header_put(uint8_t out[YP_CHUNK_HEADER_SIZE], const struct yp_chunk_header *header,
                    uint64_t run)
{
    uint8_t *at = yp_put_u32(out, yp_get_u32((const uint8_t *)YP_CHUNK_MAGIC));
    at = yp_put_u32(at, header->kind | header->stream << 8);
    at = yp_put_u32(at, header->sequence);
    at = yp_put_u32(at, header->index);
    at = yp_put_u32(at, header->size[0]);
    at = yp_put_u32(at, header->size[1]);
    at = yp_put_u64(at, header->checksum);
    yp_put_u64(at, yp_checksum(out, CHUNK_CHECKED, run));
}

bool
yp_chunk_header_get(const uint8_t in[YP_CHUNK_HEADER_SIZE], struct yp_chunk_header *header,
                    uint64_t run)
{
    *header = (struct yp_chunk_header){
        .kind = in[4],
        .stream = yp_get_u32(in + 4) >> 8,
        .sequence = yp_get_u32(in + 8),
        .index = yp_get_u32(in + 12),
        .size = {yp_get_u32(in + 16), yp_get_u32(in + 20)},
        .checksum = yp_get_u64(in + 24),
    };
    return memcmp(in, YP_CHUNK_MAGIC, 4) == 0 &&
           yp_get_u64(in + CHUNK_CHECKED) == yp_checksum(in, CHUNK_CHECKED, run);
}

bool
yp_is_sibling_name(const char *name, const char *first)
{
    size_t length = strlen(first);
    if (strncmp(name, first, length) != 0 || name[length] != '.') return false;
    const char *suffix = name + length + 1;
    return *suffix >= '1' && *suffix <= '9' && suffix[strspn(suffix, "0123456789-")] == '\0';
}
