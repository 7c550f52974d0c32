/* The file's header and each chunk's, to and from their bytes. */
#ifndef YP_FORMAT_HEADER_H
#define YP_FORMAT_HEADER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "format/format.h"

struct yp_file_header {
    uint32_t version;
    uint32_t pid;
    uint64_t run;
};

struct yp_chunk_header {
    uint8_t kind;
    uint32_t stream;
    uint32_t sequence;
    uint32_t index;
    uint32_t size[2];
    uint64_t checksum;
};

enum yp_header_status {
    YP_HEADER_OK,
    YP_HEADER_FOREIGN,
    YP_HEADER_NEWER,
    YP_HEADER_DAMAGED,
};

uint64_t yp_checksum(const void *bytes, size_t size, uint64_t seed);

void yp_file_header_put(uint8_t out[YP_FILE_HEADER_SIZE], const struct yp_file_header *header);
enum yp_header_status yp_file_header_get(const uint8_t in[YP_FILE_HEADER_SIZE],
                                         struct yp_file_header *header);

void yp_chunk_header_put(uint8_t out[YP_CHUNK_HEADER_SIZE], const struct yp_chunk_header *header,
                         uint64_t run);
bool yp_chunk_header_get(const uint8_t in[YP_CHUNK_HEADER_SIZE], struct yp_chunk_header *header,
                         uint64_t run);

/* Whether `name` is `first`.PID or `first`.PID-N, as a run's other processes name their files. */
bool yp_is_sibling_name(const char *name, const char *first);

#endif
