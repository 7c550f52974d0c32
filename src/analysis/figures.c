#include "analysis/figures.h"

#include <math.h>
#include <string.h>

/* The field of `figures` that is `at` bytes in. */
#define FIELD(figures, at) (*(int64_t *)((char *)(figures) + (at)))

bool
yp_figures_any(const struct yp_figures *figures)
{
    return memcmp(figures, &(struct yp_figures){0}, sizeof *figures) != 0;
}

/* Sums wrap rather than overflow, whatever a damaged file holds. */
void
yp_figures_add(struct yp_figures *sum, const struct yp_figures *more)
{
    for (size_t at = 0; at < sizeof *sum; at += sizeof(int64_t))
        (void)__builtin_add_overflow(FIELD(sum, at), FIELD(more, at), &FIELD(sum, at));
}

void
yp_figures_subtract(struct yp_figures *sum, const struct yp_figures *less)
{
    for (size_t at = 0; at < sizeof *sum; at += sizeof(int64_t))
        (void)__builtin_sub_overflow(FIELD(sum, at), FIELD(less, at), &FIELD(sum, at));
}

void
yp_figures_scale(struct yp_figures *figures, double factor)
{
    for (size_t at = 0; at < sizeof *figures; at += sizeof(int64_t))
        FIELD(figures, at) = yp_whole_ns((double)FIELD(figures, at) * factor);
}

struct yp_figures
yp_figures_share(const struct yp_figures *whole, double share)
{
    struct yp_figures least;

    for (size_t at = 0; at < sizeof least; at += sizeof(int64_t))
        FIELD(&least, at) =
            FIELD(whole, at) > 0 ? yp_whole_ns(ceil((double)FIELD(whole, at) * share)) : INT64_MAX;
    return least;
}

bool
yp_figures_reach(const struct yp_figures *figures, const struct yp_figures *least)
{
    for (size_t at = 0; at < sizeof *least; at += sizeof(int64_t)) {
        if (FIELD(figures, at) >= FIELD(least, at) || FIELD(figures, at) <= -FIELD(least, at))
            return true;
    }
    return false;
}

void
yp_apportion(double *values, size_t count, int64_t total)
{
    double target = fmax((double)total, 0);
    double positive = 0;
    double reached = 0;
    double given = 0;

    for (size_t i = 0; i < count; i++) positive += fmax(values[i], 0);
    /* Rounding the running sum, not each value, keeps the total exact. */
    for (size_t i = 0; i < count; i++) {
        reached += positive > 0 ? fmax(values[i], 0) : 1;
        values[i] = round(target * (reached / (positive > 0 ? positive : (double)count))) - given;
        given += values[i];
    }
}

int64_t
yp_whole_ns(double ns)
{
    const double longest = 0x1p58; /* nine years */

    return llround(ns > longest ? longest : ns > -longest ? ns : -longest);
}
