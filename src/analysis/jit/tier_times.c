#include "analysis/jit/tier_times.h"

#include "support/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct yp_tier_sums {
    double ns[YP_TIERS], gc_ns;
    int64_t samples, interpreted_samples;
};

const char *
yp_why_no_tiers(const struct yp_info *info)
{
    if (!yp_mode_has(info->overall.mode, YP_TAKES_SAMPLES))
        return "only a recording in sample mode shows YJIT at work; record with --mode sample";
    if (strcmp(info->jit, "none") == 0)
        return "no JIT was on in this recording; run Ruby with --yjit";
    if (strcmp(info->jit, "ZJIT") == 0)
        return "this recording ran under ZJIT, and only YJIT has the hooks that this needs";
    if (strcmp(info->jit, "RJIT") == 0)
        return "this recording ran under RJIT, and only YJIT has the hooks that this needs";
    return info->jit_memory ? NULL
                            : "this recording says nothing of YJIT's work; record it again with a "
                              "Ruby that this yarv-prof has built";
}

static bool
is_interpreted(enum yp_tier tier)
{
    return tier >= YP_TIER_NO_JIT;
}

/* The sums for time outside any Ruby frame come after those of the methods. */
struct yp_tier_sums *
yp_tier_sums_make(const struct yp_info *info, struct yp_arena *arena)
{
    return yp_arena_alloc(arena, (info->method_count + 1) * sizeof(struct yp_tier_sums));
}

void
yp_tier_sums_add(struct yp_tier_sums *sums, const struct yp_cursor *cursor, enum yp_time_kind kind,
                 double ns)
{
    const struct yp_frame *frame = cursor->top;
    enum yp_tier tier = kind == YP_TIME_SAMPLE ? cursor->tier : YP_TIER_C;

    if (kind == YP_TIME_WAITING || kind == YP_TIME_GVL) return;
    while (frame->method && frame->method->is_native) frame--;
    if (tier == YP_TIER_COMPILER && frame->method) frame--;
    while (frame->method && !frame->method->code) frame--;

    sums += frame->method ? frame->method->index : cursor->info->method_count;
    *(kind == YP_TIME_GC ? &sums->gc_ns : &sums->ns[tier]) += ns;
    sums->samples += kind == YP_TIME_SAMPLE;
    sums->interpreted_samples += is_interpreted(tier);
}

static void
add(struct yp_tier_sums *sum, const struct yp_tier_sums *more)
{
    for (enum yp_tier tier = 0; tier < YP_TIERS; tier++) sum->ns[tier] += more->ns[tier];
    sum->gc_ns += more->gc_ns;
    sum->samples += more->samples;
    sum->interpreted_samples += more->interpreted_samples;
}

void
yp_tier_sums_merge(struct yp_tier_sums *into, const struct yp_tier_sums *from,
                   const struct yp_info *info)
{
    for (size_t i = 0; i <= info->method_count; i++) add(&into[i], &from[i]);
}

/* A damaged file must not overflow a sum of these. */
static int64_t
whole_ns(double ns)
{
    return llround(fmin(ns, (double)INT64_MAX / 8));
}

static struct yp_tier_times
times_of(const struct yp_method *method, const struct yp_tier_sums *sums)
{
    struct yp_tier_times times = {
        method,
        .compiled_ns = whole_ns(sums->ns[YP_TIER_COMPILED]),
        .compiler_ns = whole_ns(sums->ns[YP_TIER_COMPILER]),
        .c_ns = whole_ns(sums->ns[YP_TIER_C]),
        .gc_ns = whole_ns(sums->gc_ns),
        .samples = sums->samples,
        .interpreted_samples = sums->interpreted_samples,
        .reason = YP_TIER_NO_JIT,
    };
    double interpreted_ns = 0;

    for (enum yp_tier tier = YP_TIER_NO_JIT; tier < YP_TIERS; tier++) {
        interpreted_ns += sums->ns[tier];
        if (sums->ns[tier] > sums->ns[times.reason]) times.reason = tier;
    }
    times.interpreted_ns = whole_ns(interpreted_ns);
    times.all_ns =
        times.compiled_ns + times.interpreted_ns + times.compiler_ns + times.c_ns + times.gc_ns;
    return times;
}

static int
longest_first(const void *left, const void *right)
{
    const struct yp_tier_times *a = left, *b = right;

    return a->all_ns != b->all_ns ? YP_COMPARE(b->all_ns, a->all_ns)
                                  : YP_COMPARE(a->method->index, b->method->index);
}

static void
spend(const struct yp_cursor *cursor, enum yp_time_kind kind, double ns)
{
    yp_tier_sums_add(cursor->user, cursor, kind, ns);
}

/* NULL on failure. */
static const struct yp_tier_sums *
read_sums(struct yp_run *run, const struct yp_selection *selection, struct yp_arena *arena,
          struct yp_error *error)
{
    static const struct yp_reporter reporter = {.time = spend};
    const struct yp_info *info = yp_run_info(run);
    size_t workers = yp_replay_workers(run);
    void *sums[YP_MAX_WORKERS] = {0};

    for (size_t i = 0; i < workers; i++) sums[i] = yp_tier_sums_make(info, arena);
    if (!yp_replay_parallel(run, selection, &reporter, sums, workers, error)) return NULL;
    for (size_t i = 1; i < workers; i++) yp_tier_sums_merge(sums[0], sums[i], info);
    return sums[0];
}

bool
yp_tier_profile_read(struct yp_run *run, const struct yp_profile_query *query,
                     const struct yp_profile *tree, struct yp_tier_profile *profile,
                     struct yp_error *error)
{
    const struct yp_info *info = yp_run_info(run);
    struct yp_arena arena = {0};
    const struct yp_tier_sums *sums =
        tree && tree->tiers ? tree->tiers : read_sums(run, &query->selection, &arena, error);
    struct yp_tier_sums all = {0};

    *profile = (struct yp_tier_profile){0};
    for (size_t i = 0; sums && i <= info->method_count; i++) add(&all, &sums[i]);
    for (size_t i = 0; sums && i < info->method_count; i++) {
        struct yp_tier_times times = times_of(info->methods[i], &sums[i]);

        if (times.all_ns > 0 && yp_filter_method(&query->filter, times.method) != YP_HIDDEN)
            *YP_APPEND(profile->methods, profile->method_count) = times;
    }
    if (profile->methods)
        qsort(profile->methods, profile->method_count, sizeof *profile->methods, longest_first);
    profile->sum = times_of(NULL, &all);
    yp_arena_free(&arena);
    return sums != NULL;
}
