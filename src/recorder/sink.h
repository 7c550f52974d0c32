/* One open .dat file: appends whole chunks, within the run's size limit. */
#ifndef YP_RECORDER_SINK_H
#define YP_RECORDER_SINK_H

#include "format/header.h"
#include "recorder/descriptor.h"
#include "recorder/target.h"

struct yp_sink {
    struct yp_descriptor file;
    char path[PATH_MAX];
    struct yp_target target;
    uint64_t size;
    uint32_t sequence;
    uint64_t limit;
    uint64_t spent;       /* of the limit, on earlier snapshots */
    uint64_t others;      /* bytes in the run's other files */
    uint64_t measured_at; /* the size at which those were last measured */
    int error;            /* of the last write that failed */
};

/* `limit` is for the whole run; 0 is the target's budget. */
bool yp_sink_open(struct yp_sink *sink, struct yp_target *target, enum yp_claim claim,
                  uint64_t limit, struct yp_problem *problem);
void yp_sink_close(struct yp_sink *sink);

/* How many more bytes the limit allows. */
uint64_t yp_sink_room(struct yp_sink *sink);

/* Each returns why it failed, or YP_END_STOPPED, which is 0. A failure leaves the file as it was.
 */
enum yp_end_reason yp_sink_append(struct yp_sink *sink, struct yp_chunk_header header,
                                  const uint8_t *parts);
/* Makes an empty sink a copy of another of the same run. */
enum yp_end_reason yp_sink_copy(struct yp_sink *sink, struct yp_sink *from);

void yp_sink_explain(const struct yp_sink *sink, enum yp_end_reason reason,
                     struct yp_problem *problem);

#endif
