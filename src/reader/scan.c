/* Walks a file's chunks: reads the records, lists the segments, and finds its way past damage. */
#include <inttypes.h>
#include <unistd.h>

#include "reader/run.h"

struct scan {
    struct yp_run *run;
    struct yp_file *file;
    uint32_t sequence;      /* of the chunk that should come next */
    struct yp_map *streams; /* the segment that each is in */
};

static bool
read_header(const struct scan *scan, struct yp_chunk *chunk)
{
    uint8_t bytes[YP_CHUNK_HEADER_SIZE];
    return pread(scan->run->fd, bytes, sizeof bytes, (off_t)chunk->offset) == sizeof bytes &&
           yp_chunk_header_get(bytes, &chunk->header, scan->file->header.run);
}

/* Moves to the first sound header at or after chunk->offset. */
static bool
search(const struct scan *scan, struct yp_chunk *chunk)
{
    uint8_t bytes[16 << 10];
    ssize_t size;
    while ((size = pread(scan->run->fd, bytes, sizeof bytes, (off_t)chunk->offset)) >=
           YP_CHUNK_HEADER_SIZE) {
        for (ssize_t i = 0; i <= size - YP_CHUNK_HEADER_SIZE; i++, chunk->offset++) {
            if (bytes[i] == YP_CHUNK_MAGIC[0] &&
                yp_chunk_header_get(bytes + i, &chunk->header, scan->file->header.run))
                return true;
        }
    }
    return false;
}

static const char *
read_records(const struct scan *scan, const struct yp_chunk *chunk)
{
    struct yp_run *run = scan->run;
    struct yp_file *file = scan->file;
    struct yp_fields in;
    const char *fault = yp_chunk_records(&run->unpacker, run->fd, chunk, &in);
    if (fault) return fault;

    uint64_t logged = file->log_records;
    bool sound = yp_records_read(run, file, &in);
    if (file->log_records > logged)
        yp_list_add(&run->store, &file->log_chunks,
                    yp_store_copy(&run->store, chunk, sizeof *chunk));
    return sound ? NULL : "has a malformed record";
}

static const char *
add_events(struct scan *scan, const struct yp_chunk *chunk, uint64_t size)
{
    struct yp_store *store = &scan->run->store;
    const struct yp_chunk_header *header = &chunk->header;
    void **place = yp_map_place(store, &scan->streams, &header->stream, sizeof header->stream);
    struct yp_segment *segment = *place;
    if (header->kind == YP_CHUNK_SEGMENT) {
        *place = segment = yp_store_alloc(store, 1, sizeof *segment);
        segment->file = scan->file;
        segment->last = &segment->first;
        yp_list_add(store, &scan->file->segments, segment);
    } else if (segment && header->index == segment->last->header.index + 1) {
        segment->last->next = yp_store_alloc(store, 1, sizeof *chunk);
        segment->last = segment->last->next;
    } else {
        *place = NULL;
        return scan->file->damaged ? NULL : "continues no segment";
    }
    *segment->last = *chunk;
    segment->size += size;
    return NULL;
}

static const char *
take(struct scan *scan, const struct yp_chunk *chunk, uint64_t size)
{
    if (scan->file->process.ended) return "comes after the end";
    if (chunk->header.sequence < scan->sequence) return "is out of order";
    if (chunk->header.sequence > scan->sequence) {
        yp_run_warn(scan->run, scan->file, true,
                    "damaged: %u chunks are missing before byte %" PRIu64,
                    chunk->header.sequence - scan->sequence, chunk->offset);
        /* Any of them could have begun a segment. */
        scan->streams = NULL;
    }
    scan->sequence = chunk->header.sequence + 1;

    switch (chunk->header.kind) {
    case YP_CHUNK_NOTES:
    case YP_CHUNK_END: return read_records(scan, chunk);
    case YP_CHUNK_SEGMENT:
    case YP_CHUNK_CONTINUATION: return add_events(scan, chunk, size);
    default: return yp_chunk_check(&scan->run->unpacker, scan->run->fd, chunk);
    }
}

void
yp_scan(struct yp_run *run, struct yp_file *file)
{
    struct scan scan = {.run = run, .file = file};
    struct yp_chunk chunk = {.offset = YP_FILE_HEADER_SIZE};
    /* What is appended meanwhile is left for another time. */
    uint64_t file_size = file->process.file_size;

    while (chunk.offset + YP_CHUNK_HEADER_SIZE <= file_size) {
        if (!read_header(&scan, &chunk)) {
            yp_run_warn_chunk(run, file, chunk.offset, "has a broken header");
            if (!search(&scan, &chunk)) return;
        }
        uint64_t size = (uint64_t)chunk.header.size[0] + chunk.header.size[1];
        size += YP_CHUNK_HEADER_SIZE;
        if (chunk.offset + size > file_size) break;
        const char *fault = take(&scan, &chunk, size);
        if (fault) yp_run_warn_chunk(run, file, chunk.offset, fault);
        chunk.offset += size;
    }
    if (file->process.ended && chunk.offset < file_size)
        yp_run_warn(run, file, true, "damaged: it goes on past its end, at byte %" PRIu64,
                    chunk.offset);
}
