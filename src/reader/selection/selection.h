/* Works out which times and fibers a selection covers. */
#ifndef YP_READER_SELECTION_SELECTION_H
#define YP_READER_SELECTION_SELECTION_H

#include "reader/run/run.h"

/* spans.c: sets of times, one for each owner, such as a fiber. */

/* From from_ns, up to but not including to_ns. */
struct yp_range {
    double from_ns, to_ns;
};

/* All zeros where there is only one set. */
struct yp_span_owner {
    uint32_t process;
    uint64_t id;
};

struct yp_owned_span {
    struct yp_span_owner owner;
    struct yp_range times;
};

/* The caller allocates and fills `items`. */
struct yp_spans {
    struct yp_owned_span *items;
    size_t count;
};

int yp_span_owners_compare(struct yp_span_owner a, struct yp_span_owner b);

/* Sorts them, cuts them to the window, and joins those of one owner that meet. */
void yp_spans_tidy(struct yp_spans *spans, struct yp_range window);

/* Once they are tidy: the owner's first span that ends after this time, or one at infinity. */
struct yp_range yp_spans_after(const struct yp_spans *spans, struct yp_span_owner owner, double ns);

/* What two spans share. If that is nothing, it is empty, and lies where the later one begins. */
struct yp_range yp_range_overlap(struct yp_range a, struct yp_range b);

/* marked.c: which times, and whose, the marks that match a pattern cover. */

enum yp_mark_owners {
    YP_OWNED_BY_RUN,     /* one set of times */
    YP_OWNED_BY_PROCESS, /* the owners have no id */
    YP_OWNED_BY_FIBER,   /* the one that made a mark, and those started inside it */
};

/* Returns spans that are not tidy yet. Gives up if no mark matches. With no pattern, they
 * are those of the marks that excerpts stand for. */
struct yp_spans yp_marked_spans(const struct yp_run *run, const char *pattern,
                                enum yp_mark_owners owners, struct yp_arena *arena);

/* A fiber as an owner. That is its thread, in a recording whose marks name no fiber. */
struct yp_span_owner yp_fiber_owner(const struct yp_process *process, uint64_t thread_id,
                                    uint64_t fiber);

/* idle.c: which waits are for work to do. */

/* A pool's thread takes work within a few frames of its start. A deeper wait on the same kind of
 * queue is more likely for a connection or a result. */
enum { YP_OUTER_LOOP_FRAMES = 8 };

struct yp_idleness {
    double serving_from_ns; /* when the first request or job began */
    bool *serves;           /* by thread: it ran one. NULL until it is set up */
    struct yp_spans marked; /* when each fiber is inside any mark */
};

struct yp_wait {
    const struct yp_thread *thread;
    uint64_t fiber;
    struct yp_range when;
    bool for_gvl;
    const struct yp_method *frames[YP_OUTER_LOOP_FRAMES + 1]; /* the innermost few, in that order */
    size_t depth;
};

void yp_idleness_init(struct yp_idleness *idleness, const struct yp_run *run,
                      struct yp_arena *arena);
bool yp_is_idle(const struct yp_idleness *idleness, const struct yp_wait *wait);

/* scope.c: a selection and a reporter's choice of methods, worked out against a run. */

struct yp_scope {
    bool cpu, uncorrected;
    bool by_marks;            /* marks narrow `times`, or there are `marked` */
    struct yp_spans times;    /* for all fibers */
    struct yp_spans marked;   /* when each fiber is inside a selected mark; no items selects all */
    struct yp_spans excerpts; /* the same for the marks that excerpts stand for */
    bool *methods_hidden, *threads_hidden; /* by index */
    bool by_thread;
    struct yp_arena arena;
};

/* No method is hidden yet. Gives up if the selection doesn't fit the run. Either way, the caller
 * frees the arena. */
void yp_scope_init(struct yp_scope *scope, const struct yp_run *run,
                   const struct yp_selection *selection);

/* The first span that ends after this time, of those selected for a fiber. It can be empty: then
 * ask again from its end. */
struct yp_range yp_scope_span(const struct yp_scope *scope, const struct yp_thread *thread,
                              uint64_t fiber, double ns);

/* Whether what a fiber did at this time is selected. */
bool yp_scope_has(const struct yp_scope *scope, const struct yp_process *process,
                  uint64_t thread_id, uint64_t fiber, double ns);

#endif
