/* A profile's census, summed by line or by class. */
#ifndef YP_ANALYSIS_TABLES_RETAINED_TABLE_H
#define YP_ANALYSIS_TABLES_RETAINED_TABLE_H

#include "analysis/tree/profile.h"

enum yp_retained_by {
    YP_RETAINED_BY_LINE, /* a line's internal objects have a row of their own */
    YP_RETAINED_BY_CLASS,
    YP_EARLIER_BY_CLASS, /* those made before the recording, which the other two leave out */
};

/* Each text, and the place, is the one that most of its bytes have. */
struct yp_retained_row {
    const struct yp_method *method; /* NULL outside any shown frame */
    const char *path, *class_name, *holder;
    int64_t line, objects, bytes;
    int64_t mean_age, oldest_age; /* in collections */
    bool internal;
};

/* Largest first. The profile must have positions. Free the rows. */
struct yp_retained_table {
    struct yp_retained_row *rows;
    size_t count;
    int64_t objects, bytes;
};

struct yp_retained_table yp_retained_table(const struct yp_profile *profile,
                                           enum yp_retained_by by);

#endif
