/* The RUBY_GC_* settings that were in force, and those that are advised. */
#include "output/summaries/summaries.h"

#include "support/memory.h"

#include <math.h>
#include <stdlib.h>

static const struct {
    const char *name;
    double initial;
} known[] = {
#define SETTING(name, member, initial) {"RUBY_GC_" #name, initial},
    YP_GC_SETTINGS(SETTING)
#undef SETTING
};

/* The rows that follow the settings in a table. */
enum { OUTCOMES = 3 };

struct setting_row {
    const char *name;
    double value, recorded, initial;
};

/* A limit's maximum must rise with it. Young garbage counts towards the old limit too. */
static double
advised(const struct yp_gc_plan *plan, const double *settings, enum yp_gc_setting setting)
{
    if (plan->malloc_limit <= settings[YP_GC_MALLOC_LIMIT]) return settings[setting];
    switch (setting) {
    case YP_GC_MALLOC_LIMIT:
    case YP_GC_MALLOC_LIMIT_MAX: return fmax(settings[setting], plan->malloc_limit);
    case YP_GC_OLDMALLOC_LIMIT:
    case YP_GC_OLDMALLOC_LIMIT_MAX: return fmax(settings[setting], 2 * plan->malloc_limit);
    default: return settings[setting];
    }
}

/* Those that differ from Ruby's defaults, once the plan is followed. The caller frees them. */
static struct setting_row *
list_settings(const struct yp_heap_log *log, const struct yp_gc_plan *plan, size_t *count,
              struct yp_arena *arena)
{
    const struct yp_heap_state *state = &log->points->state;
    struct setting_row *rows =
        yp_alloc(YP_MAX_POOLS + YP_GC_SETTING_COUNT + OUTCOMES, sizeof *rows);

    *count = 0;
    for (size_t i = 0; i < log->pool_count + YP_GC_SETTING_COUNT; i++) {
        struct setting_row *row = &rows[*count];

        if (i < log->pool_count) {
            double slots = (double)state->heap.pools[i].init_slots;

            *row = (struct setting_row){yp_arena_sprintf(arena, "RUBY_GC_HEAP_%zu_INIT_SLOTS", i),
                                        fmax(slots, plan->init_slots[i]), slots,
                                        YP_DEFAULT_INIT_SLOTS};
        } else {
            enum yp_gc_setting setting = i - log->pool_count;

            *row =
                (struct setting_row){known[setting].name, advised(plan, state->settings, setting),
                                     state->settings[setting], known[setting].initial};
        }
        *count += row->value != row->initial;
    }
    return rows;
}

static void
write_settings(FILE *out, const struct yp_heap_log *log, const struct yp_gc_plan *plan,
               const char *first, const char *later)
{
    struct yp_arena arena = {0};
    size_t count = 0;
    struct setting_row *rows = list_settings(log, plan, &count, &arena);

    if (!count) fprintf(out, "%sRuby's defaults\n", first);
    for (size_t i = 0; i < count; i++)
        fprintf(out, "%s%s=%.15g\n", i ? later : first, rows[i].name, rows[i].value);
    free(rows);
    yp_arena_free(&arena);
}

void
yp_gc_settings_write(FILE *out, const struct yp_heap_log *log)
{
    write_settings(out, log, &(struct yp_gc_plan){0}, "Settings     ", "             ");
}

static void
write_outcome(FILE *out, const char *label, const struct yp_gc_outcome *outcome)
{
    fprintf(out, "# %-11s%s collection%s, %s of GC, %s resident at most", label,
            yp_human_count(llround(outcome->collections)).text,
            llround(outcome->collections) == 1 ? "" : "s", yp_human_time(outcome->gc_ns).text,
            yp_human_bytes(outcome->peak_bytes).text);
}

void
yp_gc_advice_write(FILE *out, const struct yp_gc_advice *advice)
{
    const struct yp_gc_outcome *recorded = &advice->model.recorded;
    double added_bytes = advice->predicted.peak_bytes - recorded->peak_bytes;

    write_outcome(out, "Recorded", recorded);
    fputc('\n', out);
    if (advice->worthwhile) {
        write_outcome(out, "Predicted", &advice->predicted);
        fprintf(out, " (%s %s)\n", yp_human_bytes(fabs(added_bytes)).text,
                added_bytes < 0 ? "less" : "more");
        write_settings(out, advice->model.log, &advice->plan, "export ", "export ");
    } else if (recorded->collections > 0) {
        fprintf(out, "# No settings would save a tenth of that within %s more; see --budget\n",
                yp_human_bytes(advice->budget_bytes).text);
    }
    if (advice->model.forced > recorded->collections / 2)
        fputs("# The program asked for most of its collections; `yarv-prof gc` says where\n", out);
    else if (advice->predicted.sweep_ns > advice->predicted.gc_ns * 2 / 3)
        fputs("# Most of the rest is sweeping, which only allocating less will shorten\n", out);
}

struct yp_table
yp_gc_advice_table(const struct yp_gc_advice *advice, struct yp_arena *arena)
{
    static const struct yp_column columns[] = {
        YP_COLUMN(setting_row, "name", NULL, TEXT, name, 0),
        YP_COLUMN(setting_row, "count", NULL, REAL, value, 0),
        YP_COLUMN(setting_row, "recorded", NULL, REAL, recorded, 0),
    };
    const struct yp_gc_outcome *recorded = &advice->model.recorded;
    const struct yp_gc_outcome *predicted = &advice->predicted;
    size_t count = 0;
    struct setting_row *rows = list_settings(advice->model.log, &advice->plan, &count, arena);

    rows[count++] =
        (struct setting_row){"collections", predicted->collections, recorded->collections, 0};
    rows[count++] = (struct setting_row){"gc_ns", round(predicted->gc_ns), recorded->gc_ns, 0};
    rows[count++] = (struct setting_row){"resident_bytes", round(predicted->peak_bytes),
                                         recorded->peak_bytes, 0};

    struct yp_table table = YP_TABLE(rows, count);
    yp_table_add(&table, columns, YP_LENGTH(columns));
    return table;
}
