#include "mri/memory/census.h"

#include "mri/memory/holders.h"
#include "mri/vm/names.h"
#include "mri/vm/stack_room.h"
#include "recorder/os/clock.h"
#include "recorder/os/fork_safe.h"

enum {
    WITNESSES = 8,
    /* Holders are found for this many of the largest groups, and this many stacks of each. */
    GROUPS_WITH_HOLDERS = 1000,
    STACKS_WITH_HOLDERS = 64,
};

/* The live objects of one site and class. */
struct census_group {
    uint32_t site, oldest;
    uint64_t objects, bytes, ages;
    /* Witness i is the object in which the group's bytes passed (i + 1) * spacing. */
    uint64_t spacing;
    uint32_t witness_count;
    yp_handle witnesses[WITNESSES];
    bool internal;
    struct yp_sampled_birth *sampled;
};

struct census {
    struct yp_session *session;
    struct yp_heap_walk *walk;
    struct yp_ids numbers; /* of groups, from 1. One that it forgets is begun again. */
    struct census_group *groups;
    uint32_t count, capacity;
    uint64_t records;
    bool failed;
};

/* Some of a group's objects. */
struct census_part {
    uint64_t objects, bytes;
    const struct yp_sampled_birth *sample; /* or NULL */
    bool with_holder;
};

YP_INLINE struct yp_id_key
group_key(VALUE object, uint32_t site)
{
    VALUE class = yp_visible_class(object), type = RB_BUILTIN_TYPE(object);
    bool internal = !class || (type == T_CLASS && rb_objspace_internal_object_p(object));
    if (class && RB_FL_TEST_RAW(class, RUBY_FL_SINGLETON)) class = rb_class_real(class);
    if (!class) class = type == T_IMEMO ? type | (VALUE)imemo_type(object) << 8 : type;
    return (struct yp_id_key){class, site << 1 | internal};
}

/* Returns its number, or 0. */
YP_SLOW_PATH uint32_t
add_group(struct census *census, struct yp_id_key key)
{
    if (census->count == census->capacity) {
        uint32_t capacity = 2 * census->capacity + GROUPS_WITH_HOLDERS;
        struct census_group *grown = realloc(census->groups, capacity * sizeof *grown);
        census->failed |= !grown;
        if (!grown) return 0;
        census->groups = grown;
        census->capacity = capacity;
    }
    census->groups[census->count++] =
        (struct census_group){.site = key.narrow >> 1, .internal = key.narrow & 1, .spacing = 1};
    yp_ids_add(&census->numbers, key, census->count);
    return census->count;
}

static void
add_witness(struct census_group *group, yp_handle handle)
{
    group->witnesses[group->witness_count++] = handle;
    if (group->witness_count < WITNESSES) return;
    group->witness_count = WITNESSES / 2;
    group->spacing *= 2;
    for (size_t i = 0; i < WITNESSES / 2; i++) group->witnesses[i] = group->witnesses[2 * i + 1];
}

static void
count_object(void *argument, VALUE object, yp_handle handle, uint32_t birth)
{
    struct census *census = argument;
    struct yp_id_key key = group_key(object, birth >> YP_STAMP_BITS);
    uint32_t number = yp_ids_slot(&census->numbers, key)->id;
    if (UNLIKELY(!number) && !(number = add_group(census, key))) return;

    struct census_group *group = &census->groups[number - 1];
    uint32_t age = group->site ? yp_birth_age(birth) : 0;
    group->objects++;
    group->bytes += rb_obj_memsize_of(object);
    group->ages += age;
    if (age > group->oldest) group->oldest = age;
    while (group->bytes >= (group->witness_count + 1) * group->spacing) add_witness(group, handle);
}

static void
give_samples_to_groups(struct census *census)
{
    struct yp_births *page = NULL;
    ccan_list_for_each (&yp_register.pages, page, node) {
        for (struct yp_sampled_birth *sample = page->sampled; sample; sample = sample->next) {
            if (!yp_heap_handle(census->walk, sample->object)) continue;
            uint32_t number =
                yp_ids_slot(&census->numbers, group_key(sample->object, sample->site))->id;
            if (!number) continue;
            sample->sibling = census->groups[number - 1].sampled;
            census->groups[number - 1].sampled = sample;
        }
    }
}

/* The one that most witnesses have, and so about the one that holds most bytes. */
static const struct yp_text *
main_holder(const struct census *census, const struct census_group *group)
{
    static struct yp_text holders[WITNESSES];
    size_t votes[WITNESSES] = {0}, best = 0;
    for (size_t i = 0; i < group->witness_count; i++) {
        size_t same = 0;
        yp_name_holder(&holders[i], census->walk, group->witnesses[i]);
        while (!yp_text_equal(&holders[same], &holders[i])) same++;
        if (++votes[same] > votes[best]) best = same;
    }
    return &holders[best];
}

static void
write_part(struct census *census, const struct census_group *group, const struct yp_text *holder,
           struct census_part part)
{
    static struct yp_text class, own_holder;
    struct yp_session *session = census->session;
    const struct yp_sampled_birth *sample = part.sample;
    struct yp_stack_entry alone[2];
    uint32_t depth = 0;
    struct yp_stack_entry *whole = sample ? yp_stack_copy(sample->stack, &depth) : NULL;
    const struct yp_stack_entry *stack = whole ? whole : alone;
    if (!whole) depth = yp_site_stack(session, group->site, alone);
    yp_name_class_of(&class, yp_heap_object(census->walk, group->witnesses[0]));
    own_holder.size = 0;
    if (sample && part.with_holder)
        yp_name_holder(&own_holder, census->walk, yp_heap_handle(census->walk, sample->object));

    struct yp_records *record = yp_record_begin(session->channel, YP_RECORD_SURVIVORS);
    yp_record_uint(record, session->censuses);
    yp_record_uint(record, (group->internal ? YP_SURVIVORS_INTERNAL : 0) |
                               (group->site ? 0 : YP_SURVIVORS_EARLIER) |
                               (yp_site_is_inherited(group->site) ? YP_SURVIVORS_INHERITED : 0));
    yp_record_str(record, class.bytes, class.size);
    yp_record_uint(record, part.objects);
    yp_record_uint(record, part.bytes);
    yp_record_uint(record, (uint64_t)((double)group->ages / (double)group->objects + 0.5));
    yp_record_uint(record, group->oldest);
    yp_record_str(record, holder ? holder->bytes : "", holder ? holder->size : 0);
    yp_record_str(record, own_holder.bytes, own_holder.size);
    yp_record_uint(record, sample ? sample->thread : 0);
    yp_record_uint(record, sample ? sample->fiber : 0);
    yp_record_uint(record, sample ? sample->time_ns : 0);
    yp_record_uint(record, depth);
    for (size_t i = 0; i < depth; i++) {
        yp_record_uint(record, stack[i].frame);
        yp_record_uint(record, stack[i].position);
    }
    yp_record_end(record);
    census->records++;
    free(whole);
}

/* How many bytes of other objects a sample stands for. A large object stands only for itself. */
static double
weight_of(const struct yp_sampled_birth *sample, size_t own_bytes)
{
    return sample->interval > own_bytes ? (double)(sample->interval - own_bytes) : 1;
}

/* Its figures are exact. Each sampled stack gets its own object, and a share of the others. */
static void
write_group(struct census *census, const struct census_group *group, bool with_holders)
{
    const struct yp_text *holder = with_holders ? main_holder(census, group) : NULL;
    struct census_part rest = {group->objects, group->bytes, NULL, false};
    const struct yp_sampled_birth *end = group->sampled, *sample = NULL;
    double weight = 0;
    size_t count = 0;
    for (; end && rest.objects && rb_obj_memsize_of(end->object) <= rest.bytes;
         end = end->sibling) {
        size_t bytes = rb_obj_memsize_of(end->object);
        rest.objects--;
        rest.bytes -= bytes;
        weight += weight_of(end, bytes);
        count++;
    }
    if (!count) write_part(census, group, holder, rest);

    size_t index = 0;
    for (sample = group->sampled; sample != end; sample = sample->sibling) {
        size_t bytes = rb_obj_memsize_of(sample->object);
        double share = weight_of(sample, bytes) / weight; /* of what is left, so 1 for the last */
        uint64_t more_objects = (uint64_t)(share * (double)rest.objects + 0.5);
        uint64_t more_bytes = (uint64_t)(share * (double)rest.bytes + 0.5);
        bool named = with_holders && index++ % (count / STACKS_WITH_HOLDERS + 1) == 0;
        write_part(census, group, holder,
                   (struct census_part){1 + more_objects, bytes + more_bytes, sample, named});
        weight -= weight_of(sample, bytes);
        rest.objects -= more_objects;
        rest.bytes -= more_bytes;
    }
}

static int
largest_first(const void *left, const void *right)
{
    const struct census_group *a = left, *b = right;
    return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

static void
write_census(struct census *census, uint64_t start_ns)
{
    struct yp_session *session = census->session;
    session->censuses++;
    give_samples_to_groups(census);
    qsort(census->groups, census->count, sizeof *census->groups, largest_first);
    for (size_t i = 0; i < census->count; i++)
        write_group(census, &census->groups[i],
                    session->settings.holders && i < GROUPS_WITH_HOLDERS);

    struct yp_records *record = yp_record_begin(session->channel, YP_RECORD_CENSUS);
    yp_record_uint(record, session->censuses);
    yp_record_uint(record, census->records);
    yp_record_uint(record, start_ns - session->channel->origin_ns);
    yp_record_uint(record, yp_clock_ns() - start_ns);
    yp_record_end(record);
}

/* Returns why it could not, or NULL. */
static const char *
take(struct yp_session *session, bool last)
{
    /* The roots are on this fiber's own stack, so a spare one will not do. */
    if (!yp_has_stack_room()) return "the stack is nearly full";
    uint64_t start_ns = yp_clock_ns();
    struct census census = {.session = session};
    struct yp_births *page = NULL;
    if (!yp_ids_init(&census.numbers, session->channel, false)) return "out of memory";
    ccan_list_for_each (&yp_register.pages, page, node) yp_births_prune(page);

    enum yp_parents parents = last ? YP_PARENTS_OVER_BIRTHS : YP_OWN_PARENTS;
    census.walk =
        yp_heap_walk(session->settings.holders ? parents : YP_NO_PARENTS, count_object, &census);
    bool done = census.walk && !census.failed;
    if (done) write_census(&census, start_ns);
    yp_heap_walk_free(census.walk);
    yp_ids_free(&census.numbers);
    free(census.groups);
    return done ? NULL : "out of memory, or the heap has over 32 GiB of objects";
}

void
yp_census_take(struct yp_session *session, bool last)
{
    struct yp_error error;
    /* An extension's function for marking or measuring could allocate. */
    bool watched = yp_allocations_watched, disabled = RTEST(rb_gc_disable_no_rest());
    yp_allocations_watched = false;
    const char *problem = take(session, last);
    yp_allocations_watched = watched;
    if (!disabled) rb_gc_enable();
    if (!problem) return;
    yp_error_set(&error, "%s", problem);
    yp_error_print(&error, "there is no census of memory");
}
