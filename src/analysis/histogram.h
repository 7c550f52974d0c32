/* Times, counted in bars of equal width on a logarithmic axis. */
#ifndef YP_ANALYSIS_HISTOGRAM_H
#define YP_ANALYSIS_HISTOGRAM_H

#include <math.h>
#include <stddef.h>
#include <stdint.h>

enum { YP_BARS_PER_DECADE = 6, YP_BARS = 13 * YP_BARS_PER_DECADE };

/* The first and last bars also hold whatever lies beyond them. */
struct yp_histogram {
    uint64_t counts[YP_BARS];
};

static inline double
yp_bar_start_ns(size_t bar)
{
    return pow(10, (double)bar / YP_BARS_PER_DECADE);
}

static inline void
yp_histogram_add(struct yp_histogram *histogram, double ns, uint64_t count)
{
    histogram->counts[(size_t)fmin(log10(fmax(ns, 1)) * YP_BARS_PER_DECADE, YP_BARS - 1)] += count;
}

#endif
