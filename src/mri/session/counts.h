/* Count mode's counters, and the timer that saves them while the program runs or sleeps.
 *
 * An instruction that can only go on to the next, where nothing else leads, runs exactly as often
 * as that one. So it needs no twin, and shares the next one's counter. Counters only go up, which
 * lets the timer read them as the program adds. The session's streams_lock guards all else.
 *
 * Code is *shared* once a second method runs it, as when define_method is given one block twice.
 * Each name then has counters of its own, and the fiber remembers those of its top frame. */
#ifndef YP_MRI_SESSION_COUNTS_H
#define YP_MRI_SESSION_COUNTS_H

#include "mri/session/session.h"

/* Of one iseq, under one name. */
struct yp_counts {
    struct ccan_list_node node;
    uint64_t name; /* its hash, in shared code */
    uint32_t frame, instruction_count;
    struct yp_counted {
        uint64_t written;
        uint32_t counter; /* the position of this instruction, or of the one that counts for it */
    } * instructions;
    uint64_t calls_written;
    /* Calls by way of `method`, whose address holds while yp_markings is `markings`. Any other
     * call is counted in its stream's table of ids. */
    const void *method;
    uint32_t markings;
    uint64_t calls;
    uint64_t counters[]; /* one for each word */
};

/* Does nothing if there are no counts or misses to save. */
bool yp_counts_start(struct yp_session *session, struct yp_error *error);

/* NULL without the memory. They are written under `frame`. */
struct yp_counts *yp_counts_new(struct yp_session *session, const rb_iseq_t *iseq, uint32_t frame,
                                uint32_t instruction_count);
/* Writes what is left of them, unless that is a parent process's to do. */
void yp_counts_free(struct yp_session *session, struct yp_counts *counts);

/* Writes the executions, calls and tallies counted since the last time. */
void yp_counts_write(struct yp_session *session);
/* The same now and then, for the session's timer, which holds the streams_lock. */
void yp_counts_save_if_due(struct yp_session *session);

#endif
