/* The one screen that plain `report` shows: where the time went, and what to look at next. */
#ifndef YP_OUTPUT_OVERVIEW_OVERVIEW_H
#define YP_OUTPUT_OVERVIEW_OVERVIEW_H

#include "analysis/jit/tier_times.h"
#include "output/views/views.h"

enum { YP_MOST_PARTS = 7, YP_MOST_FINDINGS = 4, YP_MOST_SECTIONS = 12 };

/* The parts add up to the running, waiting, GVL and GC time; in `gc` mode, to the wall time. */
struct yp_time_part {
    const char *name;
    int64_t ns;
};

struct yp_finding {
    const char *text;    /* with the program's own bytes in it */
    const char *command; /* the arguments of yarv-prof that show more, quoted for a shell */
};

/* A view's whole table. */
struct yp_section {
    const struct yp_view *view;
    struct yp_view_table rows;
};

/* It must stay where it is. */
struct yp_overview {
    const struct yp_info *info;
    const struct yp_profile *profile;
    struct yp_time_part parts[YP_MOST_PARTS];
    struct yp_finding findings[YP_MOST_FINDINGS]; /* the most useful first */
    struct yp_section sections[YP_MOST_SECTIONS];
    size_t part_count, finding_count, section_count;
    int64_t whole_ns;           /* of the parts */
    struct yp_tier_times tiers; /* zeros unless YJIT was on */
    bool narrowed;              /* by a selection or a filter */
    bool under_mark;
    struct yp_arena arena;
};

/* The input has no view, and must have a profile with positions. Free the overview either way. */
bool yp_overview_make(const struct yp_view_input *input, struct yp_overview *overview);
void yp_overview_free(struct yp_overview *overview);

/* The table of the view with this name, or NULL if the run has none or it is empty. */
const struct yp_table *yp_overview_table(const struct yp_overview *overview, const char *view);

/* gem_callers.c */
struct yp_gem_caller {
    const struct yp_instruction *site; /* NULL if no line of the program's calls a gem */
    int64_t running_ns;
};

struct yp_gem_caller yp_heaviest_gem_caller(const struct yp_profile *profile);

/* findings.c */
void yp_overview_find(struct yp_overview *overview);

/* screen.c. `arguments` ends each command: it is empty, or begins with a space. */
void yp_overview_write(FILE *out, const struct yp_overview *overview, const char *arguments);

#endif
