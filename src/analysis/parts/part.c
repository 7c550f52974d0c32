#include "analysis/parts/part.h"

#include <math.h>
#include <sys/param.h>

enum {
    MOST_MARKS = 5000,
    MOST_NAMES = 5000,
    MOST_STEPS = 700,
    MOST_THREAD_STEPS = 50000, /* a thread that only waits has a part in every step */
    SHORTEST_STEP_NS = 1000,
};

/* 1, 2 or 5 times a power of ten. */
static double
round_step(const struct yp_period *period, size_t threads)
{
    double steps = fmax(fmin(MOST_STEPS, MOST_THREAD_STEPS / fmax((double)threads, 1)), 1);
    double least = fmax((period->to_ns - period->from_ns) / steps, SHORTEST_STEP_NS);
    double power = pow(10, floor(log10(least)));

    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

struct ranked_mark {
    const struct yp_mark *mark;
    bool nested;
};

struct mark_ranking {
    const struct yp_mark_index *index;
    struct ranked_mark *marks;
    size_t count;
};

static void
add_mark(void *user, const struct yp_mark *mark)
{
    struct mark_ranking *ranking = user;
    struct yp_open_marks open = yp_marks_open_at(ranking->index, mark->process, mark->thread_id,
                                                 mark->fiber, mark->start_ns);

    *YP_APPEND(ranking->marks, ranking->count) =
        (struct ranked_mark){mark, yp_open_marks_unit(open) != mark};
}

/* Requests come before the views inside them, however long those are. */
static int
compare_ranks(const void *left, const void *right)
{
    const struct ranked_mark *a = left, *b = right;
    int order = YP_COMPARE(a->nested, b->nested);

    if (!order)
        order =
            YP_COMPARE(b->mark->end_ns - b->mark->start_ns, a->mark->end_ns - a->mark->start_ns);
    return order ? order : YP_COMPARE(a->mark->index, b->mark->index);
}

struct numbered_name {
    struct yp_key key;
    uint32_t number;
};

static void
number_marks(struct yp_partition *partition, const struct mark_ranking *ranking)
{
    if (!ranking->marks) return;

    struct yp_index names = yp_index_make(8);
    qsort(ranking->marks, ranking->count, sizeof *ranking->marks, compare_ranks);
    for (size_t i = 0; i < ranking->count; i++) {
        const struct yp_mark *mark = ranking->marks[i].mark;
        struct yp_mark_numbers *numbers = &partition->numbers[mark->index];
        struct numbered_name *name = yp_index_get(
            &names, (struct yp_key){mark->name, mark->kind, 0}, &partition->arena, sizeof *name);

        if (!name->number && partition->name_count < MOST_NAMES) {
            *YP_APPEND(partition->names, partition->name_count) = mark;
            name->number = (uint32_t)partition->name_count;
        }
        numbers->name = name->number;
        if (name->number && partition->mark_count < MOST_MARKS) {
            *YP_APPEND(partition->marks, partition->mark_count) = mark;
            numbers->mark = (uint32_t)partition->mark_count;
        }
    }
    free(names.slots);
}

bool
yp_partition_make(struct yp_partition *partition, struct yp_run *run,
                  const struct yp_selection *selection, struct yp_error *error)
{
    const struct yp_info *info = yp_run_info(run);
    struct mark_ranking ranking = {.index = &partition->index};

    *partition = (struct yp_partition){
        .run = run,
        .numbers = yp_alloc(info->mark_count, sizeof *partition->numbers),
        .index = yp_mark_index_make(info),
        .set_index = yp_index_make(8),
        .part_index = yp_index_make(8),
    };

    bool done = yp_selected_period(run, selection, &partition->period, error) &&
                yp_replay(run, selection, &(struct yp_reporter){.mark = add_mark}, &ranking, error);
    partition->step_ns = round_step(&partition->period, info->thread_count);
    partition->selected_marks = ranking.count;
    number_marks(partition, &ranking);
    free(ranking.marks);
    return done;
}

void
yp_partition_free(struct yp_partition *partition)
{
    free((void *)partition->marks);
    free((void *)partition->names);
    free((void *)partition->sets);
    free(partition->numbers);
    free(partition->set_index.slots);
    free(partition->part_index.slots);
    yp_mark_index_free(&partition->index);
    yp_arena_free(&partition->arena);
}

static const struct yp_mark_set *
set_with(struct yp_partition *partition, struct yp_mark_numbers first,
         const struct yp_mark_set *rest)
{
    struct yp_key key = {rest, NULL, (uint64_t)first.name << 32 | first.mark};
    struct yp_mark_set *set =
        yp_index_get(&partition->set_index, key, &partition->arena, sizeof *set);

    if (set->number) return set;
    *YP_APPEND(partition->sets, partition->set_count) = set;
    *set = (struct yp_mark_set){key, first, rest, set, (uint32_t)partition->set_count};
    /* This finds the set itself if it has only names. */
    set->by_name =
        set_with(partition, (struct yp_mark_numbers){first.name, 0}, rest ? rest->by_name : NULL);
    return set;
}

static const struct yp_part *
part_with(struct yp_partition *partition, const struct yp_thread *thread,
          const struct yp_mark_set *marks, int64_t step)
{
    struct yp_key key = {thread, marks, (uint64_t)step};
    struct yp_part *part =
        yp_index_get(&partition->part_index, key, &partition->arena, sizeof *part);

    if (part->thread) return part;
    *part = (struct yp_part){key, thread, marks, step, part, partition->part_index.count};
    if (step != YP_ALL_STEPS)
        part->overall = part_with(partition, thread, marks ? marks->by_name : NULL, YP_ALL_STEPS);
    return part;
}

struct yp_stay
yp_stay_at(struct yp_partition *partition, const struct yp_thread *thread, uint64_t fiber,
           double ns, double marks_ns)
{
    double step = fmin(fmax(floor(ns / partition->step_ns), 0), 0x1p52);
    struct yp_stay stay = {NULL, fiber, step * partition->step_ns, (step + 1) * partition->step_ns};
    struct yp_fiber_origin owner = {fiber, UINT64_MAX};
    const struct yp_mark_set *set = NULL;

    do {
        struct yp_open_marks open =
            yp_marks_open_at(&partition->index, thread->process, thread->id, owner.fiber, marks_ns);

        stay.from_ns = fmax(stay.from_ns, open.from_ns);
        stay.to_ns = fmin(stay.to_ns, open.to_ns);
        for (const struct yp_mark *mark; (mark = yp_open_marks_next(&open));)
            if (mark->number <= owner.marks && partition->numbers[mark->index].name)
                set = set_with(partition, partition->numbers[mark->index], set);
        owner = yp_fiber_origin(partition->run, thread->process, owner.fiber);
    } while (owner.fiber);
    stay.part = part_with(partition, thread, set, (int64_t)step);
    return stay;
}
