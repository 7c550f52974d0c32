/* The writer thread: empties the channel into the file. It never needs the GVL. */
#ifndef YP_RECORDER_WRITER_H
#define YP_RECORDER_WRITER_H

#include "recorder/channel.h"
#include "recorder/options.h"
#include "recorder/target.h"

struct yp_writer;

/* Creates the file. With no target, everything is thrown away, as calibration wants. */
struct yp_writer *yp_writer_start(const struct yp_settings *settings, struct yp_target *target,
                                  enum yp_claim claim, struct yp_problem *problem);

struct yp_channel *yp_writer_channel(struct yp_writer *writer);
const char *yp_writer_path(const struct yp_writer *writer);
/* Whether `fd` is the open recording. Async-signal-safe, as rb_reserved_fd_p must be. */
bool yp_writer_owns(int fd);

/* Saves all that has been published as a whole file: at `request`, or if that is NULL under a name
 * of its own beside the recording. */
bool yp_writer_snapshot(struct yp_writer *writer, const char *request, char path[PATH_MAX],
                        struct yp_problem *problem);

/* Ends the file and frees the writer and its rings, which must all be closed. */
void yp_writer_finish(struct yp_writer *writer);

/* In a forked child, where the thread is gone: lets go of the parent's file. */
void yp_writer_abandon(struct yp_writer *writer);

#endif
