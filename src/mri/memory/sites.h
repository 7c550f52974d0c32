/* The instructions that have allocated. Each Ractor has sites of its own, so it counts their bytes
 * with no lock. They can outlast a recording, since a forked child has its parent's objects. */
#ifndef YP_MRI_MEMORY_SITES_H
#define YP_MRI_MEMORY_SITES_H

#include "mri/session/stream.h"

enum { YP_SITE_BITS = 20 };

struct yp_site {
    /* Its stack is sampled after `countdown` more bytes. That began at about `interval`. */
    uint32_t countdown, interval;
    struct yp_stack_entry place;
    uint32_t home; /* the frame that a rescue or ensure clause is part of; else 0 */
    /* For a later recording, in which those ids mean nothing. */
    int32_t line;
    const char *path;
};

/* By id, from 1. */
extern struct yp_site *yp_sites;

/* Any that there are become inherited. False if there is no memory. */
bool yp_sites_begin(void);
void yp_sites_end(void);

YP_INLINE struct yp_id_key
yp_site_key(struct yp_stack_entry place)
{
    /* No frame's key begins so. */
    return (struct yp_id_key){UINT64_MAX << 56 | (uint64_t)place.frame << 32 | place.position, 0};
}

/* The stream must be paused. `place` is that of `cfp`. Returns 0 once there are no more ids. */
uint32_t yp_site_id(struct yp_stream *stream, const rb_control_frame_t *cfp,
                    struct yp_stack_entry place);

/* Sets when the next stack is sampled, after one of this depth was for this many bytes. */
void yp_site_restart(struct yp_site *site, size_t bytes, uint32_t depth);

bool yp_site_is_inherited(uint32_t id);
/* The frames that stand for a site where its callers are not known. Returns how many. */
uint32_t yp_site_stack(struct yp_session *session, uint32_t id, struct yp_stack_entry stack[2]);

#endif
