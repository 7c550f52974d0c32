/* A run is cut into parts, each of which is one thread's work, inside one set of marks, in one step
 * of time. Any choice of threads, marks and steps is then a sum of parts. */
#ifndef YP_ANALYSIS_PARTS_PART_H
#define YP_ANALYSIS_PARTS_PART_H

#include "analysis/marks/mark_index.h"
#include "support/index.h"

/* Names and marks are numbered from 1. One that the limits leave out has 0. */
struct yp_mark_numbers {
    uint32_t name, mark;
};

/* The marks that were open together, as a list. */
struct yp_mark_set {
    struct yp_key key;
    struct yp_mark_numbers first;
    const struct yp_mark_set *rest;    /* or NULL */
    const struct yp_mark_set *by_name; /* the same, with names alone */
    uint32_t number;                   /* from 1 */
};

enum { YP_ALL_STEPS = -1 };

struct yp_part {
    struct yp_key key;
    const struct yp_thread *thread;
    const struct yp_mark_set *marks; /* or NULL */
    int64_t step;
    const struct yp_part *overall; /* that of all steps and the same names, which it is within */
    size_t number;
};

struct yp_partition {
    const struct yp_run *run;
    struct yp_period period;
    double step_ns;                        /* a round length; step 0 begins with the run */
    size_t selected_marks;                 /* how many there were before the limits */
    const struct yp_mark **marks, **names; /* by number less 1; a name is one mark that has it */
    const struct yp_mark_set **sets;       /* likewise */
    size_t mark_count, name_count, set_count;

    struct yp_mark_numbers *numbers; /* by a mark's index */
    struct yp_mark_index index;
    struct yp_index set_index, part_index;
    struct yp_arena arena;
};

/* Free it even if this fails. */
bool yp_partition_make(struct yp_partition *partition, struct yp_run *run,
                       const struct yp_selection *selection, struct yp_error *error);
void yp_partition_free(struct yp_partition *partition);

/* The part that a fiber is in, and for how long it stays there. */
struct yp_stay {
    const struct yp_part *part;
    uint64_t fiber;
    double from_ns, to_ns;
};

/* Takes the step at `ns`, and the marks at `marks_ns`, which is no earlier. As with --mark, a fiber
 * is also inside the marks that it was started in. One thread may call it at a time. */
struct yp_stay yp_stay_at(struct yp_partition *partition, const struct yp_thread *thread,
                          uint64_t fiber, double ns, double marks_ns);

#endif
