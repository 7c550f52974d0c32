/* Where and when each object was made: four bytes for each slot, in a table beside its heap page.
 *
 * Nothing is done when an object dies. The next one in its slot overwrites the entry, and a census
 * reads only those of objects that it can reach. A Ractor writes to the tables of the pages that it
 * allocates from with no lock; all else needs the VM lock. */
#ifndef YP_MRI_MEMORY_BIRTHS_H
#define YP_MRI_MEMORY_BIRTHS_H

#include "mri/memory/kept_stacks.h"
#include "mri/memory/page_map.h"
#include "mri/memory/sites.h"

/* A birth is a site's id, and below that the low bits of the count of collections. Site 0 stands
 * for an object that was made before the recording. */
enum { YP_STAMP_BITS = 32 - YP_SITE_BITS, YP_STAMPS = 1 << YP_STAMP_BITS };

/* The whole stack that made one object. */
struct yp_sampled_birth {
    struct yp_sampled_birth *next;    /* in its page */
    struct yp_sampled_birth *sibling; /* for a census to use */
    VALUE object;
    struct yp_kept_stack *stack;
    uint64_t thread, fiber, time_ns;
    uint32_t session, collection, site;
    uint32_t interval; /* how many of its site's bytes it stands for */
};

struct yp_births {
    struct yp_slots slots;
    struct ccan_list_node node;
    struct yp_sampled_birth *sampled; /* newest first */
    uint32_t pruned;                  /* the collection after which it last was */
    uint32_t births[];
};

extern struct yp_birth_register {
    struct yp_page_map *map;
    uint32_t collections;
    struct ccan_list_head pages;
} yp_register;

/* Goes on with any that are kept already. False if there is no memory. */
bool yp_births_begin(void);
void yp_births_end(void);
/* As a collection begins, with all other Ractors stopped. */
void yp_births_grow_older(void);

YP_INLINE struct yp_births *
yp_births_of(VALUE object)
{
    return yp_page_map_get(yp_register.map, object);
}

YP_INLINE uint32_t
yp_birth_now(uint32_t site)
{
    return site << YP_STAMP_BITS | yp_register.collections % YP_STAMPS;
}

/* The collections that have begun since, up to YP_MAX_AGE. */
YP_INLINE uint32_t
yp_birth_age(uint32_t birth)
{
    uint32_t age = (yp_register.collections - birth) % YP_STAMPS;
    return age < YP_MAX_AGE ? age : YP_MAX_AGE;
}

void yp_birth_set_first(VALUE object, uint32_t birth);

YP_INLINE void
yp_birth_set(VALUE object, uint32_t birth)
{
    struct yp_births *page = yp_births_of(object);
    if (LIKELY(page))
        page->births[yp_slot_number(page->slots, object)] = birth;
    else
        yp_birth_set_first(object, birth);
}

/* Keeps a stack for `object`, unless it is not this site's, or a collection has come since. */
void yp_birth_sample(rb_execution_context_t *ec, VALUE object, uint32_t site, uint32_t interval,
                     const struct yp_stack_entry *stack, uint32_t depth);
/* Frees a page's stacks whose objects are known to be dead, and those of earlier recordings. */
void yp_births_prune(struct yp_births *page);

#endif
