/* The instructions that have allocated. Each Ractor has its own frame ids, and so its own sites: it
 * counts their bytes with no lock. They can outlast a recording, since a forked child has its
 * parent's objects. */
#ifndef YP_MRI_MEMORY_SITES_H
#define YP_MRI_MEMORY_SITES_H

#include "mri/session/stream.h"

enum { YP_SITE_BITS = 20 };

struct yp_site {
    /* Its stack is sampled after `countdown` more bytes. That began at about `interval`. */
    uint32_t countdown, interval;
    struct yp_stack_entry place;
    uint32_t next; /* with the same hash */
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

/* The id of the site at this place, or 0 if it has none yet. It takes no lock. */
uint32_t yp_site_find(struct yp_stack_entry place);

/* These two need the stream to be paused. The first takes the compiling of a file for a frame at
 * its line 0, as ObjectSpace does, or one `require` would seem to make a whole program. */
struct yp_stack_entry yp_site_place(struct yp_stream *stream, const rb_control_frame_t *cfp);
/* `place` is that of `cfp`. Returns 0 once there are no more ids. */
uint32_t yp_site_id(struct yp_stream *stream, const rb_control_frame_t *cfp,
                    struct yp_stack_entry place);

/* Sets when the next stack is sampled, after one of this depth was for this many bytes. */
void yp_site_restart(struct yp_site *site, size_t bytes, uint32_t depth);

bool yp_site_is_inherited(uint32_t id);
/* The frames that stand for a site where its callers are not known. Returns how many. */
uint32_t yp_site_stack(struct yp_session *session, uint32_t id, struct yp_stack_entry stack[2]);

#endif
