/* One Ractor's events. Its GVL makes whichever thread runs the ring's only producer. */
#ifndef YP_MRI_SESSION_STREAM_H
#define YP_MRI_SESSION_STREAM_H

#include "mri/session/session.h"
#include "recorder/ring/ids.h"
#include "recorder/ring/ring.h"
#include "recorder/ring/tallies.h"

/* The site that last allocated at this pc, and the stack event that stands for it. */
struct yp_cached_site {
    const VALUE *pc;
    const rb_iseq_t *iseq;
    VALUE method;
    uint32_t epoch, id;
    uint8_t size, event[11];
};

/* The id that was last looked up for a class or a shape: see details.h. */
struct yp_known_detail {
    uint64_t key;
    uint32_t id, markings;
};

enum { YP_CACHED_SITES = 2048, YP_KNOWN_DETAIL_BITS = 12 };

struct yp_stream {
    struct yp_ids ids;
    struct yp_ring *ring;

    uint64_t segment; /* unique in the process */
    uint64_t fiber;   /* the one that the reader has selected */

    struct yp_session *session;
    struct yp_stream *next;
    rb_ractor_t *ractor;

    struct yp_samples *samples; /* in sample mode */
    struct yp_sends {
        uint64_t count, tallied, next;
    } sends; /* those that YJIT left to dynamic dispatch: see exits.c */

    struct yp_tallies tallies;
    struct yp_known_detail known_classes[1 << YP_KNOWN_DETAIL_BITS];
    struct yp_known_detail known_shapes[1 << YP_KNOWN_DETAIL_BITS];

    VALUE newest;                  /* the last object made, which may have died since */
    struct yp_cached_site sites[]; /* YP_CACHED_SITES of them, if they are needed */
};

/* Takes over `samples`, which sample mode must have. */
struct yp_stream *yp_stream_open(struct yp_session *session, rb_ractor_t *ractor,
                                 struct yp_samples *samples);
void yp_stream_close(struct yp_stream *stream);

void yp_context_attach(rb_execution_context_t *ec, struct yp_stream *stream);
void yp_context_detach(rb_execution_context_t *ec);

/* The offset of `pc` in the frame's code; 0 if it isn't there, as JIT code can leave it. */
uint32_t yp_position(const rb_control_frame_t *cfp, const VALUE *pc);
uint32_t yp_position_in(const rb_iseq_t *iseq, const VALUE *pc);

/* Returns `depth`; or 0, and fails the recording, if no stack can be that deep. */
uint32_t yp_stream_check_depth(const struct yp_stream *stream, size_t depth);

/* Selects a fiber in a ring that is paused. */
void yp_stream_switch(struct yp_stream *stream, rb_execution_context_t *ec, uint64_t now_ns);

void yp_thread_describe(rb_thread_t *th);

#endif
