/* A selection and a reporter's choice of methods, worked out against a run. */
#ifndef YP_READER_SCOPE_H
#define YP_READER_SCOPE_H

#include "reader/yarvprof.h"

/* From from_ns, up to but not including to_ns. */
struct yp_stretch {
    double from_ns, to_ns;
};

struct yp_scope {
    bool cpu, uncorrected;
    struct yp_stretch *spans; /* in order and apart, and then one that begins at infinity */
    size_t span_count;
    bool *methods_hidden, *threads_hidden; /* by index */
};

/* Free it whether or not this succeeds. No method is hidden yet. */
bool yp_scope_init(struct yp_scope *scope, const struct yp_info *info,
                   const struct yp_selection *selection, struct yp_error *error);
void yp_scope_free(struct yp_scope *scope);

/* The first span that ends after this time. */
const struct yp_stretch *yp_scope_span(const struct yp_scope *scope, double ns);

#endif
