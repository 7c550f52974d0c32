/* The records of marks and queries, and of the fibers that make them or were started inside them.
 */
#include <math.h>
#include <stdlib.h>

#include "reader/records/records.h"

/* So that a damaged file cannot make each end search every mark. */
enum { MOST_LEFT_OPEN = 10000 };

/* Until it is placed, a mark whose end is not known yet has an end_ns of 0. */
struct nested_mark {
    struct yp_mark mark;
    struct yp_mark *outer; /* the block that was open in its fiber when it began */
};

static struct yp_marked_fiber *
fiber_with_id(struct yp_run *run, struct yp_file *file, uint64_t id)
{
    void **place = yp_scratch_place(&run->store, &file->marked_fibers, &id, sizeof id);
    if (!*place) {
        struct yp_marked_fiber fiber = {.process = &file->process, .id = id};
        *place = yp_store_copy(&run->store, &fiber, sizeof fiber);
        yp_list_add(&run->store, &run->marked_fibers, *place);
    }
    return *place;
}

static void
end_blockless(struct yp_marked_fiber *fiber, double ns)
{
    if (fiber->blockless) fiber->blockless->end_ns = fmax(ns, fiber->blockless->start_ns);
    fiber->blockless = NULL;
}

/* False if the record is malformed. */
static bool
read_fields(struct yp_run *run, struct yp_file *file, struct yp_fields *in, struct yp_mark *mark)
{
    *mark = (struct yp_mark){.process = &file->process, .start_ns = yp_field_time(in)};
    mark->end_ns = yp_field_time(in);
    mark->thread_id = yp_field_uint(in, UINT64_MAX);
    mark->name = yp_field_string(in, &run->store);
    if (in->at < in->end) {
        mark->fiber = yp_field_uint(in, UINT64_MAX);
        mark->number = yp_field_uint(in, UINT64_MAX);
    }
    mark->kind =
        in->at < in->end ? yp_field_string(in, &run->store) : yp_store_string(&run->store, "", 0);
    if (mark->end_ns != 0 && mark->end_ns < mark->start_ns) yp_field_reject(in);
    if (in->bad) return false;
    yp_lasts_until(file, fmax(mark->start_ns, mark->end_ns));
    file->marks_have_fibers |= mark->fiber != 0;
    return true;
}

static struct nested_mark *
add_mark(struct yp_run *run, const struct yp_mark *fields)
{
    struct nested_mark *mark =
        yp_store_copy(&run->store, &(struct nested_mark){.mark = *fields}, sizeof *mark);
    yp_list_add(&run->store, &run->marks, mark);
    return mark;
}

void
yp_read_mark_begun(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    struct yp_mark fields;
    if (!read_fields(run, file, in, &fields)) return;
    struct yp_marked_fiber *fiber = fiber_with_id(run, file, fields.fiber);
    struct nested_mark *mark = add_mark(run, &fields);
    end_blockless(fiber, fields.start_ns);
    mark->outer = fiber->block;
    fiber->block = &mark->mark;
}

void
yp_read_mark(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    struct yp_mark fields;
    if (!read_fields(run, file, in, &fields)) return;
    struct yp_marked_fiber *fiber = fiber_with_id(run, file, fields.fiber);
    if (fields.end_ns == 0 && fields.fiber) {
        end_blockless(fiber, fields.start_ns);
        fiber->blockless = &add_mark(run, &fields)->mark;
        return;
    }
    /* Inner ones end with it, unless their own ends follow: a continuation can leave them, and a
     * request's body can be closed late. */
    struct yp_mark **link = &fiber->block;
    for (size_t i = 0; *link && (*link)->number > fields.number && i < MOST_LEFT_OPEN; i++) {
        if ((*link)->end_ns == 0) (*link)->end_ns = fmax(fields.end_ns, (*link)->start_ns);
        link = &((struct nested_mark *)*link)->outer;
    }
    struct nested_mark *begun = (struct nested_mark *)*link;
    if (!begun || begun->mark.number != fields.number) {
        add_mark(run, &fields);
        return;
    }
    *link = begun->outer;
    begun->mark.end_ns = fmax(fields.end_ns, begun->mark.start_ns);
    begun->mark.name = fields.name; /* a request learns its route on the way */
}

void
yp_read_query(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    struct yp_query query = {.process = &file->process, .start_ns = yp_field_time(in)};
    query.end_ns = yp_field_time(in);
    query.thread_id = yp_field_uint(in, UINT64_MAX);
    query.fiber = yp_field_uint(in, UINT64_MAX);
    query.housekeeping = yp_field_uint(in, UINT64_MAX) & 1;
    query.statement = yp_field_string(in, &run->store);
    query.path = yp_field_string(in, &run->store);
    query.line = yp_field_int(in);
    if (query.end_ns < query.start_ns) yp_field_reject(in);
    if (in->bad) return;
    yp_lasts_until(file, query.end_ns);
    yp_list_add(&run->store, &run->queries, yp_store_copy(&run->store, &query, sizeof query));
}

void
yp_read_fiber(struct yp_run *run, struct yp_file *file, struct yp_fields *in)
{
    uint64_t id = yp_field_uint(in, UINT64_MAX);
    uint64_t origin = yp_field_uint(in, UINT64_MAX);
    uint64_t origin_marks = yp_field_uint(in, UINT64_MAX);
    double end_ns = yp_field_time(in);
    if (origin >= id) yp_field_reject(in);
    if (in->bad) return;

    struct yp_marked_fiber *fiber = fiber_with_id(run, file, id);
    fiber->origin = origin ? fiber_with_id(run, file, origin) : NULL;
    fiber->origin_marks = origin_marks;
    if (end_ns > 0) end_blockless(fiber, end_ns);
    yp_lasts_until(file, end_ns);
}

static int
compare_marks(const void *left, const void *right)
{
    const struct yp_mark *a = YP_ITEM(struct yp_mark, left), *b = YP_ITEM(struct yp_mark, right);
    int order = YP_COMPARE(a->process->index, b->process->index);
    if (!order) order = YP_COMPARE(a->start_ns, b->start_ns);
    return order ? order : YP_COMPARE(a->number, b->number);
}

static int
compare_fibers(const void *left, const void *right)
{
    const struct yp_marked_fiber *a = YP_ITEM(struct yp_marked_fiber, left);
    const struct yp_marked_fiber *b = YP_ITEM(struct yp_marked_fiber, right);
    int order = YP_COMPARE(a->process->index, b->process->index);
    return order ? order : YP_COMPARE(a->id, b->id);
}

struct yp_fiber_origin
yp_fiber_origin(const struct yp_run *run, const struct yp_process *process, uint64_t fiber)
{
    const void *wanted = &(struct yp_marked_fiber){.process = process, .id = fiber};
    const struct yp_list *fibers = &run->marked_fibers;
    void **found = fibers->count ? bsearch(&wanted, fibers->items, fibers->count, sizeof wanted,
                                           compare_fibers)
                                 : NULL;
    const struct yp_marked_fiber *own = found ? *found : NULL;
    if (!own || !own->origin) return (struct yp_fiber_origin){0};
    return (struct yp_fiber_origin){own->origin->id, own->origin_marks};
}

void
yp_marks_place(struct yp_run *run)
{
    yp_list_sort(&run->marks, compare_marks);
    const struct yp_mark *next = NULL;
    for (size_t i = run->marks.count; i-- > 0;) {
        struct yp_mark *mark = run->marks.items[i];
        const struct yp_file *file = yp_file_of(mark->process);
        bool until_next = !mark->fiber && next && next->process == mark->process;
        double until = until_next ? next->start_ns : mark->process->end_ns;
        mark->start_ns += file->offset_ns;
        mark->end_ns =
            mark->end_ns == 0 ? fmax(until, mark->start_ns) : mark->end_ns + file->offset_ns;
        mark->index = (uint32_t)i;
        next = mark;
    }
    for (size_t i = 0; i < run->queries.count; i++) {
        struct yp_query *query = run->queries.items[i];
        query->start_ns += yp_file_of(query->process)->offset_ns;
        query->end_ns += yp_file_of(query->process)->offset_ns;
    }
    yp_list_sort(&run->marked_fibers, compare_fibers);
    for (size_t i = 0; i < run->marked_fibers.count; i++)
        ((struct yp_marked_fiber *)run->marked_fibers.items[i])->index = i;
}
