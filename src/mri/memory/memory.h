/* Begins and ends what the options `allocations` and `memory` keep. */
#ifndef YP_MRI_MEMORY_MEMORY_H
#define YP_MRI_MEMORY_MEMORY_H

#include "mri/session/session.h"

/* These need all other Ractors to be stopped. All but the first take a census. */
void yp_memory_begin(struct yp_session *session);
void yp_memory_flush(struct yp_session *session);
void yp_memory_end(struct yp_session *session);
/* Before an exit kills the threads and frees the objects. `session` can be NULL. */
void yp_memory_exit(struct yp_session *session);

/* Keeps the births beyond the end of this recording, for the one that follows a fork. */
void yp_memory_hold(void);
/* Once that has begun, or has failed to. */
void yp_memory_release(void);

#endif
