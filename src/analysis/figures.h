/* What a part of the program cost. */
#ifndef YP_ANALYSIS_FIGURES_H
#define YP_ANALYSIS_FIGURES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The four times never overlap. Each field is an int64_t, and has a row in measure.c. */
struct yp_figures {
    int64_t running_ns, waiting_ns, gvl_ns, gc_ns;
    int64_t instructions, samples, allocations, bytes;
    int64_t malloc_bytes, retained_objects, retained_bytes;
};

/* What views call total time: GC stays out. */
static inline int64_t
yp_elapsed(const struct yp_figures *figures)
{
    return figures->running_ns + figures->waiting_ns + figures->gvl_ns;
}

/* Of two amounts that are not negative, whatever a damaged file holds. */
static inline int64_t
yp_saturated_sum(int64_t a, int64_t b)
{
    return a > INT64_MAX - b ? INT64_MAX : a + b;
}

bool yp_figures_any(const struct yp_figures *figures);
void yp_figures_add(struct yp_figures *sum, const struct yp_figures *more);
void yp_figures_subtract(struct yp_figures *sum, const struct yp_figures *less);
void yp_figures_scale(struct yp_figures *figures, double factor);

/* The least amounts that are this share of the whole. None is enough where the whole has none. */
struct yp_figures yp_figures_share(const struct yp_figures *whole, double share);
/* Whether any figure, whatever its sign, is as great as that of `least`. */
bool yp_figures_reach(const struct yp_figures *figures, const struct yp_figures *least);

/* Rounds a time, within bounds that no damaged file can overflow. */
int64_t yp_whole_ns(double ns);

/* Correcting for the probes can leave a sum negative. This makes the negative values 0 and scales
 * the others to whole numbers that add up to `total`, or to 0 if that is negative. */
void yp_apportion(double *values, size_t count, int64_t total);

/* A damaged file must not overflow a sum. */
static inline void
yp_add_count(int64_t *sum, uint64_t more)
{
    *sum = more < (uint64_t)(INT64_MAX - *sum) ? *sum + (int64_t)more : INT64_MAX;
}

#endif
