#include "output/tables/columns.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#define AT(field) offsetof(struct yp_entry, field)

enum { MINOR = YP_COLUMN_OPTIONAL | YP_COLUMN_HIDE_ZERO };

struct yp_entry
yp_row_entry(const struct yp_row *row)
{
    struct yp_figures total = yp_cost_get(&row->cost, YP_TOTAL);

    return (struct yp_entry){
        .name = row->name,
        .label = row->name,
        .path = row->path,
        .line = *row->path ? row->line : YP_BLANK,
        .count = row->count,
        .number = YP_BLANK,
        .total_ns = yp_elapsed(&total),
        .self = yp_cost_get(&row->cost, YP_SELF),
        .total = total,
    };
}

enum yp_column_type
yp_column_type_of(const struct yp_measure *measure)
{
    if (measure->unit == YP_UNIT_COUNT) return YP_COLUMN_COUNT;
    return measure->unit == YP_UNIT_BYTES ? YP_COLUMN_BYTES : YP_COLUMN_TIME;
}

static void
add(struct yp_table *table, struct yp_column column)
{
    yp_table_add(table, &column, 1);
}

/* Scripts get the same columns of time from every mode that has a clock. */
static bool
has_column(const struct yp_profile *profile, const struct yp_measure *measure)
{
    if (!measure->key) return false;
    if (measure->flags) return !(measure->flags & ~profile->info->overall.flags);
    return yp_mode_has(profile->mode,
                       measure->unit == YP_UNIT_NANOSECONDS ? YP_HAS_CLOCK : measure->abilities);
}

static void
add_data_columns(struct yp_table *table, const struct yp_profile *profile, enum yp_extent extent)
{
    for (const struct yp_measure *measure = yp_measures; measure->name; measure++) {
        const char *key = extent == YP_SELF ? measure->key : measure->total_key;
        size_t offset = (extent == YP_SELF ? AT(self) : AT(total)) + measure->offset;

        if (has_column(profile, measure))
            add(table, (struct yp_column){key, NULL, yp_column_type_of(measure), offset, 0, 0});
    }
}

/* A share and an amount. */
struct main_figure {
    const char *share_title, *title;
    enum yp_column_type type;
    size_t offset;
    int64_t whole;
};

static void
add_main_figure(struct yp_table *table, struct main_figure figure, unsigned share_flags)
{
    if (figure.share_title)
        add(table, (struct yp_column){NULL, figure.share_title, YP_COLUMN_SHARE, figure.offset,
                                      share_flags, figure.whole});
    add(table, (struct yp_column){NULL, figure.title, figure.type, figure.offset, 0, 0});
}

static void
add_main_figures(struct yp_table *table, const struct yp_profile *profile,
                 enum yp_emphasis emphasis)
{
    const struct yp_figures *run = &profile->root->total;
    struct main_figure self = {"Self%", "Self", YP_COLUMN_TIME, AT(self.running_ns),
                               yp_elapsed(run)};
    struct main_figure total = {"Total%", "Total", YP_COLUMN_TIME, AT(total_ns), yp_elapsed(run)};

    if (!yp_mode_has(profile->mode, YP_HAS_CLOCK)) {
        add_main_figure(table,
                        (struct main_figure){"Share", "Instructions", YP_COLUMN_COUNT,
                                             AT(self.instructions), run->instructions},
                        0);
        return;
    }
    if (!yp_mode_has(profile->mode, YP_TIMES_CODE)) {
        self = (struct main_figure){"Self%", "Self GC", YP_COLUMN_TIME, AT(self.gc_ns), run->gc_ns};
        total =
            (struct main_figure){"Total%", "Total GC", YP_COLUMN_TIME, AT(total.gc_ns), run->gc_ns};
    }
    if (emphasis == YP_TOTAL_FIRST) self.share_title = NULL;
    add_main_figure(table, emphasis == YP_SELF_FIRST ? self : total, 0);
    add_main_figure(table, emphasis == YP_SELF_FIRST ? total : self, YP_COLUMN_OPTIONAL);
}

static void
add_minor_column(struct yp_table *table, const struct yp_profile *profile,
                 const struct yp_measure *measure, size_t figures)
{
    const struct yp_figures *run = &profile->root->total;
    /* What the rows were chosen by stays, however narrow the terminal. */
    uint64_t flags = measure == profile->weight ? YP_COLUMN_HIDE_ZERO : MINOR;

    if (measure == yp_leading_measure(profile->mode, "running")) return;
    if (measure->hides_trifles && yp_measure_of(measure, run) <= run->running_ns / 1000) return;
    add(table, (struct yp_column){NULL, measure->heading, yp_column_type_of(measure),
                                  figures + measure->offset, flags, 0});
}

void
yp_add_entry_columns(struct yp_table *table, const struct yp_profile *profile,
                     enum yp_emphasis emphasis, const char *count_title)
{
    static const struct yp_column always[] = {
        YP_ENTRY_COLUMN("name", NULL, TEXT, name, 0),
        YP_ENTRY_COLUMN("count", NULL, COUNT, count, 0),
        YP_ENTRY_COLUMN("self_ns", NULL, TIME, self.running_ns, 0),
        YP_ENTRY_COLUMN("total_ns", NULL, TIME, total_ns, 0),
    };
    bool sampled = yp_mode_has(profile->mode, YP_TAKES_SAMPLES);
    unsigned count_flags =
        sampled || yp_mode_has(profile->mode, YP_SEES_CALLS) ? 0 : YP_COLUMN_HIDE_ZERO;

    yp_table_add(table, always, YP_LENGTH(always));
    add_data_columns(table, profile, YP_SELF);
    add_data_columns(table, profile, YP_TOTAL);
    add_main_figures(table, profile, emphasis);
    add(table, (struct yp_column)YP_ENTRY_COLUMN(NULL, sampled ? "Samples" : count_title, COUNT,
                                                 count, count_flags));
    for (unsigned rank = 1; rank < YP_MAX_MEASURES; rank++)
        for (const struct yp_measure *measure = yp_measures; measure->name; measure++)
            if (measure->rank == rank)
                add_minor_column(table, profile, measure,
                                 emphasis == YP_SELF_FIRST ? AT(self) : AT(total));
}

const char *
yp_lines_footnote(enum yp_mode mode)
{
    if (!yp_times_calls_alone(mode)) return "";
    return "\n# In calls mode a line has the calls that it made, and a method's own time is all "
           "on\n"
           "# the line where it begins; trace mode times every line\n";
}

const char *
yp_path_in_gem(const char *path)
{
    const char *gem = NULL;

    for (const char *at = path; (at = strstr(at, "/gems/")); at++) gem = at + strlen("/gems/");
    return gem;
}

const char *
yp_path_in_ruby(const char *path)
{
    const char *library = strstr(path, "/lib/ruby/");

    return library ? library + strlen("/lib/ruby/") : NULL;
}

bool
yp_is_own_path(const char *path)
{
    return *path && !strchr("<(", *path) && !yp_path_in_gem(path) && !yp_path_in_ruby(path);
}

const char *
yp_short_path(const char *path)
{
    static char directory[PATH_MAX];
    const char *gem = yp_path_in_gem(path), *library = yp_path_in_ruby(path);

    if (gem) return gem;
    if (library && isdigit((unsigned char)*library) && strchr(library, '/'))
        return strchr(library, '/') + 1;

    if (!*directory && !getcwd(directory, sizeof directory)) return path;
    size_t length = strlen(directory);
    return strncmp(path, directory, length) == 0 && path[length] == '/' ? path + length + 1 : path;
}

const char *
yp_file_label(struct yp_arena *arena, const char *path)
{
    const char *tail = yp_short_path(path);

    /* RubyGems loads some of its files as <internal:/their/path>. */
    if (tail == path || *path != '<') return tail;
    return yp_arena_sprintf(arena, "%.*s", (int)strcspn(tail, ">"), tail);
}

const char *
yp_location(struct yp_arena *arena, const char *path, int64_t line)
{
    return *path ? yp_arena_sprintf(arena, "%s:%d", yp_file_label(arena, path), (int)line) : "";
}
