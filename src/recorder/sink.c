#include "recorder/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

#include "recorder/run_files.h"

enum { END_CHUNK_ROOM = 160, REMEASURE_BYTES = 64 << 20 };

static bool
regain(struct yp_sink *sink)
{
    if (yp_descriptor_matches(&sink->file, sink->file.fd)) return true;
    sink->file.fd = -1;
    int fd = open(sink->path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0) return false;
    if (!yp_descriptor_matches(&sink->file, fd)) {
        close(fd);
        errno = ESTALE;
        return false;
    }
    flock(fd, LOCK_EX);
    yp_descriptor_adopt(&sink->file, fd);
    return true;
}

static bool
write_at(const struct yp_sink *sink, const uint8_t *bytes, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = pwrite(sink->file.fd, bytes + done, size - done, (off_t)(offset + done));
        if (written < 0) return false;
        done += (size_t)written;
    }
    return true;
}

static enum yp_end_reason
undo(struct yp_sink *sink)
{
    sink->error = errno;
    if (ftruncate(sink->file.fd, (off_t)sink->size) != 0) errno = sink->error;
    return YP_END_WRITE_ERROR;
}

bool
yp_sink_open(struct yp_sink *sink, struct yp_target *target, enum yp_claim claim, uint64_t limit,
             struct yp_problem *problem)
{
    *sink = (struct yp_sink){.file.fd = -1, .limit = limit ? limit : target->budget};
    int fd = yp_target_create(target, claim, sink->path, problem);
    if (fd < 0) return false;
    sink->target = *target;
    yp_descriptor_adopt(&sink->file, fd);

    uint8_t bytes[YP_FILE_HEADER_SIZE];
    yp_file_header_put(
        bytes, &(struct yp_file_header){YP_FORMAT_VERSION, (uint32_t)getpid(), target->run});
    /* This write is on the program's thread, which SIGXFSZ would kill. */
    struct rlimit most = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_FSIZE, &most);
    errno = EFBIG;
    if (most.rlim_cur < sizeof bytes || !write_at(sink, bytes, sizeof bytes, 0)) {
        yp_sink_explain(sink, undo(sink), problem);
        unlink(sink->path);
        yp_sink_close(sink);
        return false;
    }
    sink->size = sizeof bytes;
    return true;
}

void
yp_sink_close(struct yp_sink *sink)
{
    yp_descriptor_close(&sink->file);
}

static void
measure_others(struct yp_sink *sink)
{
    /* A run can have thousands of files: while the disk shows it is far from its budget, don't
     * look. */
    uint64_t budget = sink->target.budget;
    bool far = sink->limit == budget && yp_target_budget(sink->path) > budget - budget / 4;
    uint64_t total = far ? 0 : yp_run_files_size(sink->target.path, sink->target.run);
    sink->others = total > sink->size ? total - sink->size : 0;
    sink->measured_at = sink->size;
}

static uint64_t
room(const struct yp_sink *sink)
{
    uint64_t used = sink->spent + sink->others + sink->size + END_CHUNK_ROOM;
    return used < sink->limit ? sink->limit - used : 0;
}

uint64_t
yp_sink_room(struct yp_sink *sink)
{
    measure_others(sink);
    return room(sink);
}

/* The first chunk and the last are always allowed, so that every file opens and says why it ends.
 */
static bool
fits(struct yp_sink *sink, uint64_t size)
{
    if (sink->sequence == 0) return true;
    uint64_t grown = sink->size + size - sink->measured_at;
    if (sink->sequence == 1 || grown > sink->limit / 64 || grown > REMEASURE_BYTES)
        measure_others(sink);
    return size <= room(sink);
}

enum yp_end_reason
yp_sink_append(struct yp_sink *sink, struct yp_chunk_header header, const uint8_t *parts)
{
    uint8_t bytes[YP_CHUNK_HEADER_SIZE];
    size_t size = (size_t)header.size[0] + header.size[1];
    if (header.kind != YP_CHUNK_END && !fits(sink, sizeof bytes + size)) return YP_END_SIZE_LIMIT;
    header.sequence = sink->sequence;
    yp_chunk_header_put(bytes, &header, sink->target.run);
    if (!regain(sink) || !write_at(sink, bytes, sizeof bytes, sink->size) ||
        !write_at(sink, parts, size, sink->size + sizeof bytes))
        return undo(sink);
    sink->size += sizeof bytes + size;
    sink->sequence++;
    return YP_END_STOPPED;
}

enum yp_end_reason
yp_sink_copy(struct yp_sink *sink, struct yp_sink *from)
{
    if (sink->spent + from->size > sink->limit) return YP_END_SIZE_LIMIT;
    if (!regain(from)) return undo(sink);
    for (uint64_t at = YP_FILE_HEADER_SIZE; at < from->size;) {
        uint8_t bytes[1 << 16];
        ssize_t size = pread(from->file.fd, bytes, sizeof bytes, (off_t)at);
        if (size == 0) errno = EIO;
        if (size <= 0 || !write_at(sink, bytes, (size_t)size, at)) return undo(sink);
        at += (uint64_t)size;
    }
    sink->size = from->size;
    sink->sequence = from->sequence;
    return YP_END_STOPPED;
}

void
yp_sink_explain(const struct yp_sink *sink, enum yp_end_reason reason, struct yp_problem *problem)
{
    if (reason == YP_END_WRITE_ERROR)
        yp_problem_set(problem, "cannot write %s: %s", sink->path, strerror(sink->error));
    else if (reason == YP_END_SIZE_LIMIT)
        yp_problem_set(problem, "%s reached the limit of %" PRIu64 " bytes that max_size can raise",
                       sink->path, sink->limit);
    else
        yp_problem_set(problem, "%s ran out of memory or of ids for names", sink->path);
}
