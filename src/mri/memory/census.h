/* Counts the live objects by site and class, and writes that. */
#ifndef YP_MRI_MEMORY_CENSUS_H
#define YP_MRI_MEMORY_CENSUS_H

#include "mri/session/session.h"

/* With all other Ractors stopped. After the `last`, the births are of no more use. */
void yp_census_take(struct yp_session *session, bool last);

#endif
