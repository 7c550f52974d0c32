#include "mri/memory/births.h"

#include "mri/session/identity.h"
#include "mri/vm/stack_room.h"
#include "recorder/os/clock.h"

/* Old stamps are brought forward this often, so that none wraps round to look young. */
enum { RESTAMP_EVERY = YP_STAMPS - 1 - YP_MAX_AGE };

bool yp_births_kept;
struct yp_birth_register yp_register;

bool
yp_births_begin(void)
{
    if (yp_births_kept) return true;
    ccan_list_head_init(&yp_register.pages);
    yp_register.map = calloc(1, sizeof *yp_register.map);
    return yp_births_kept = yp_register.map != NULL;
}

static void
unlink_sample(struct yp_sampled_birth **link)
{
    struct yp_sampled_birth *sample = *link;
    *link = sample->next;
    yp_stack_release(sample->stack);
    free(sample);
}

static void
free_page(struct yp_births *page)
{
    while (page->sampled) unlink_sample(&page->sampled);
    ccan_list_del(&page->node);
    free(page);
}

void
yp_births_end(void)
{
    struct yp_births *page = NULL, *next = NULL;
    if (!yp_births_kept) return;
    yp_births_kept = false;
    ccan_list_for_each_safe (&yp_register.pages, page, next, node) free_page(page);
    yp_stacks_forget();
    yp_page_map_free(yp_register.map);
}

void
yp_on_page_reset(uintptr_t address)
{
    struct yp_births *page = yp_births_of(address);
    if (!page) return;
    yp_page_map_set(yp_register.map, address, NULL);
    free_page(page);
}

void
yp_births_grow_older(void)
{
    struct yp_births *page = NULL;
    if (!yp_births_kept || ++yp_register.collections % RESTAMP_EVERY) return;
    uint32_t oldest = (yp_register.collections - YP_MAX_AGE) % YP_STAMPS;
    ccan_list_for_each (&yp_register.pages, page, node) {
        for (uint32_t *birth = page->births; birth < page->births + page->slots.count; birth++) {
            if (*birth >= YP_STAMPS && yp_birth_age(*birth) == YP_MAX_AGE)
                *birth = *birth - *birth % YP_STAMPS + oldest;
        }
    }
}

static void
give_up(void)
{
    if (yp_session) yp_channel_fail(yp_session->channel, YP_END_EXHAUSTED);
}

void
yp_birth_set_first(VALUE object, uint32_t birth)
{
    if (birth < YP_STAMPS) return;
    int saved_errno = errno;
    unsigned level = 0;
    struct yp_slots slots = yp_slots_beside(object);
    yp_touch_stack();
    struct yp_births *page = calloc(1, sizeof *page + slots.count * sizeof *page->births);
    RB_VM_LOCK_ENTER_LEV_NB(&level);
    if (page && yp_page_map_set(yp_register.map, object, page)) {
        page->slots = slots;
        page->births[yp_slot_number(slots, object)] = birth;
        ccan_list_add(&yp_register.pages, &page->node);
    } else {
        free(page);
        give_up();
    }
    RB_VM_LOCK_LEAVE_LEV(&level);
    errno = saved_errno;
}

/* The link to the object's sample, which holds NULL if it has none. */
static struct yp_sampled_birth **
find_sample(struct yp_births *page, VALUE object)
{
    struct yp_sampled_birth **link = &page->sampled;
    while (*link && (*link)->object != object) link = &(*link)->next;
    return link;
}

/* Takes the place of any that an earlier object in that slot had. */
static void
add_sample(struct yp_births *page, struct yp_sampled_birth *sample)
{
    struct yp_sampled_birth **link = find_sample(page, sample->object);
    if (*link) unlink_sample(link);
    sample->next = page->sampled;
    page->sampled = sample;
}

void
yp_on_move(VALUE from, VALUE to)
{
    struct yp_births *old = yp_births_of(from);
    yp_birth_set(to, old ? old->births[yp_slot_number(old->slots, from)] : 0);
    struct yp_births *page = yp_births_of(to);
    if (!old || !page) return;

    struct yp_sampled_birth **link = find_sample(old, from), *sample = *link;
    if (!sample) return;
    *link = sample->next;
    sample->object = to;
    add_sample(page, sample);
}

/* A slot is used again only after a collection, so its next object has another age. */
static bool
is_current(const struct yp_births *page, const struct yp_sampled_birth *sample)
{
    uint32_t birth = page->births[yp_slot_number(page->slots, sample->object)];
    uint32_t age = yp_register.collections - sample->collection;
    return sample->session == (uint32_t)yp_session->serial &&
           birth >> YP_STAMP_BITS == sample->site &&
           yp_birth_age(birth) == (age < YP_MAX_AGE ? age : YP_MAX_AGE) &&
           RB_BUILTIN_TYPE(sample->object) != T_NONE;
}

void
yp_births_prune(struct yp_births *page)
{
    page->pruned = yp_register.collections;
    for (struct yp_sampled_birth **link = &page->sampled; *link;) {
        if (is_current(page, *link))
            link = &(*link)->next;
        else
            unlink_sample(link);
    }
}

void
yp_birth_sample(rb_execution_context_t *ec, VALUE object, uint32_t site, uint32_t interval,
                const struct yp_stack_entry *stack, uint32_t depth)
{
    unsigned level = 0;
    RB_VM_LOCK_ENTER_LEV_NB(&level);
    struct yp_births *page = yp_births_of(object);
    bool fits = page && page->births[yp_slot_number(page->slots, object)] == yp_birth_now(site);
    struct yp_sampled_birth *sample = fits ? malloc(sizeof *sample) : NULL;
    struct yp_kept_stack *kept = NULL;
    if (sample && yp_stack_keep(&kept, stack, depth)) {
        *sample = (struct yp_sampled_birth){
            .object = object,
            .stack = kept,
            .session = (uint32_t)yp_session->serial,
            .collection = yp_register.collections,
            .thread = rb_ec_thread_ptr(ec)->yarv_prof.id,
            .fiber = yp_fiber_id(ec),
            .time_ns = yp_clock_ns() - yp_session->channel->origin_ns,
            .site = site,
            .interval = interval,
        };
        /* Samples grow stale only in a collection, and an object's own is still the newest. */
        if (page->pruned != yp_register.collections) yp_births_prune(page);
        if (page->sampled && page->sampled->object == object) unlink_sample(&page->sampled);
        sample->next = page->sampled;
        page->sampled = sample;
    } else if (fits) {
        free(sample);
        give_up();
    }
    RB_VM_LOCK_LEAVE_LEV(&level);
}
