#include "mri/memory/walk.h"

#include "id_table.h"
#include "internal/cont.h"
#include "internal/vm.h"
#include "mri/memory/handle_queue.h"

enum {
    /* A handle is a page's number, and then the word of it at which the object begins. */
    WORD_BITS = YP_PAGE_BITS - 3,
    MAX_PAGES = 1 << (32 - WORD_BITS),
    BYTES_PER_BIT = 32, /* no slot is smaller */
    LOOK_AHEAD = 8,
};

/* Each queue waits until those before it are empty. */
enum turn { MODULES, OBJECTS, INTERNALS, STACKS, TURNS };

struct walked_page {
    uintptr_t start;
    yp_handle first;
    struct yp_slots slots;
    uint32_t *births;
    yp_handle *parents;
    uint64_t reached[YP_PAGE_SIZE / BYTES_PER_BIT / 64];
};

struct yp_heap_walk {
    enum yp_parents parents;
    yp_heap_visitor *visit;
    void *context;
    yp_handle parent;
    bool failed;

    struct yp_handle_queue queues[TURNS];
    struct yp_heap_root *roots;
    size_t root_count, root_capacity;
    struct yp_page_map *map;
    uint32_t page_count;
    struct walked_page *pages[MAX_PAGES]; /* from 1 */
};

ID yp_marked_global;
struct st_table *yp_finalizers;

YP_SLOW_PATH struct walked_page *
add_page(struct yp_heap_walk *walk, VALUE object)
{
    struct yp_births *births = yp_births_of(object);
    struct yp_slots slots = yp_slots_beside(object);
    bool borrows = births && walk->parents == YP_PARENTS_OVER_BIRTHS;
    size_t own = walk->parents && !borrows ? slots.count : 0;
    struct walked_page *page =
        walk->page_count + 1 < MAX_PAGES ? calloc(1, sizeof *page + own * sizeof(yp_handle)) : NULL;
    if (!page || !yp_page_map_set(walk->map, object, page)) {
        free(page);
        walk->failed = true;
        return NULL;
    }
    walk->pages[++walk->page_count] = page;
    page->start = object - object % YP_PAGE_SIZE;
    page->first = walk->page_count << WORD_BITS;
    page->slots = slots;
    page->births = births ? births->births : NULL;
    page->parents = borrows ? page->births : own ? (yp_handle *)(page + 1) : NULL;
    return page;
}

/* The objects of a large collection can lie in any order. */
YP_INLINE void
prefetch(const struct yp_heap_walk *walk, VALUE value)
{
    if (RB_SPECIAL_CONST_P(value)) return;
    const struct walked_page *page = yp_page_map_get(walk->map, value);
    __builtin_prefetch((const void *)value);
    if (!page) return;
    if (page->births) __builtin_prefetch(&page->births[yp_slot_number(page->slots, value)]);
    if (page->parents) __builtin_prefetch(&page->parents[yp_slot_number(page->slots, value)]);
}

/* 0 if the queues up to `last` are empty. */
static yp_handle
pop(struct yp_heap_walk *walk, enum turn last)
{
    for (enum turn turn = 0; turn <= last; turn++) {
        yp_handle later = yp_queue_peek(&walk->queues[turn], LOOK_AHEAD);
        yp_handle handle = yp_queue_pop(&walk->queues[turn]);
        if (later) prefetch(walk, yp_heap_object(walk, later));
        if (handle) return handle;
    }
    return 0;
}

const rb_execution_context_t *
yp_context_of(VALUE object)
{
    if (RTEST(rb_obj_is_thread(object))) return rb_thread_ptr(object)->ec;
    bool fiber = RTEST(rb_obj_is_fiber(object)) && DATA_PTR(object);
    return fiber ? rb_fiberptr_get_ec(DATA_PTR(object)) : NULL;
}

static enum turn
turn_of(VALUE object)
{
    switch (RB_BUILTIN_TYPE(object)) {
    case T_CLASS:
    case T_MODULE: return MODULES;
    case T_ICLASS: return INTERNALS;
    case T_IMEMO: return yp_holds_variables(object) ? OBJECTS : INTERNALS;
    case T_DATA: return yp_context_of(object) ? STACKS : OBJECTS;
    default: return OBJECTS;
    }
}

YP_INLINE bool
is_reached(const struct walked_page *page, VALUE object)
{
    size_t bit = object % YP_PAGE_SIZE / BYTES_PER_BIT;
    return page->reached[bit / 64] >> bit % 64 & 1;
}

YP_INLINE yp_handle
handle_in(const struct walked_page *page, VALUE object)
{
    return page->first + (yp_handle)(object % YP_PAGE_SIZE / sizeof(VALUE));
}

YP_INLINE bool
is_new(const struct yp_heap_walk *walk, VALUE value)
{
    if (RB_SPECIAL_CONST_P(value)) return false;
    const struct walked_page *page = yp_page_map_get(walk->map, value);
    return !page || !is_reached(page, value);
}

static void
discover(struct yp_heap_walk *walk, VALUE object)
{
    struct walked_page *page = yp_page_map_get(walk->map, object);
    if (UNLIKELY(!page) && !(page = add_page(walk, object))) return;
    size_t bit = object % YP_PAGE_SIZE / BYTES_PER_BIT, slot = yp_slot_number(page->slots, object);
    yp_handle handle = handle_in(page, object);
    page->reached[bit / 64] |= UINT64_C(1) << bit % 64;
    walk->visit(walk->context, object, handle, page->births ? page->births[slot] : 0);
    if (page->parents) page->parents[slot] = walk->parent;

    const VALUE *values = NULL;
    if (yp_plain_references(object, &values) != 0 || is_new(walk, RBASIC_CLASS(object)))
        walk->failed |= !yp_queue_push(&walk->queues[turn_of(object)], handle);
}

/* A stale word on a stack can point at what a lazy sweep is about to free. */
static void
reach(VALUE value, void *walk)
{
    if (is_new(walk, value) && !rb_objspace_garbage_object_p(value)) discover(walk, value);
}

static void
follow(struct yp_heap_walk *walk, VALUE object)
{
    const VALUE *values = NULL;
    long count = yp_plain_references(object, &values);
    if (count < 0) rb_objspace_reachable_objects_from(object, reach, walk);
    if (count >= 0 && is_new(walk, RBASIC_CLASS(object))) discover(walk, RBASIC_CLASS(object));
    for (long i = 0; i < count; i++) {
        if (i + LOOK_AHEAD < count) prefetch(walk, values[i + LOOK_AHEAD]);
        if (is_new(walk, values[i])) discover(walk, values[i]);
    }
}

/* Follows all that is queued for the turns up to `last`, and what that leads to. */
static void
spread(struct yp_heap_walk *walk, enum turn last)
{
    while ((walk->parent = pop(walk, last)) && !walk->failed)
        follow(walk, yp_heap_object(walk, walk->parent));
}

static void
add_root(const char *kind, VALUE object, void *argument)
{
    struct yp_heap_walk *walk = argument;
    if (walk->root_count == walk->root_capacity) {
        size_t capacity = 2 * walk->root_capacity + 1;
        struct yp_heap_root *grown = realloc(walk->roots, capacity * sizeof *grown);
        walk->failed |= !grown;
        if (!grown) return;
        walk->roots = grown;
        walk->root_capacity = capacity;
    }
    ID global = strcmp(kind, "global_tbl") == 0 ? yp_marked_global : 0;
    walk->roots[walk->root_count++] = (struct yp_heap_root){object, kind, global};
}

static int
add_finalizers(st_data_t object, st_data_t finalizers, st_data_t walk)
{
    (void)object;
    add_root("finalizers", finalizers, (void *)walk);
    return ST_CONTINUE;
}

static enum rb_id_table_iterator_result
reach_local(VALUE value, void *walk)
{
    reach(value, walk);
    return ID_TABLE_CONTINUE;
}

/* A thread's locals are the program's variables, unlike all else that its stacks may point to. */
static void
reach_thread(struct yp_heap_walk *walk, const rb_thread_t *th)
{
    reach(th->self, walk);
    walk->parent = yp_heap_handle(walk, th->self);
    if (th->ec->local_storage) rb_id_table_foreach_values(th->ec->local_storage, reach_local, walk);
    reach(th->ec->storage, walk);
    if (rb_ractor_main_p()) reach(rb_attr_get(th->self, idLocals), walk);
    walk->parent = 0;
}

static void
reach_all(struct yp_heap_walk *walk)
{
    rb_ractor_t *ractor = NULL;
    rb_thread_t *th = NULL;
    reach(rb_cObject, walk);
    spread(walk, MODULES);
    for (size_t i = 0; i < walk->root_count; i++) {
        if (walk->roots[i].global) reach(walk->roots[i].object, walk);
    }
    ccan_list_for_each (&GET_VM()->ractor.set, ractor, vmlr_node) {
        ccan_list_for_each (&ractor->threads.set, th, lt_node) reach_thread(walk, th);
    }
    spread(walk, INTERNALS);
    for (size_t i = 0; i < walk->root_count; i++) {
        if (strcmp(walk->roots[i].kind, "machine_context") != 0) reach(walk->roots[i].object, walk);
    }
    spread(walk, STACKS);
    for (size_t i = 0; i < walk->root_count; i++) reach(walk->roots[i].object, walk);
    spread(walk, STACKS);
}

struct yp_heap_walk *
yp_heap_walk(enum yp_parents parents, yp_heap_visitor *visit, void *context)
{
    struct yp_heap_walk *walk = calloc(1, sizeof *walk);
    if (!walk) return NULL;
    walk->parents = parents;
    walk->visit = visit;
    walk->context = context;
    walk->map = calloc(1, sizeof *walk->map);
    rb_objspace_reachable_objects_from_root(add_root, walk);
    if (yp_finalizers) st_foreach(yp_finalizers, add_finalizers, (st_data_t)walk);
    if (walk->map) reach_all(walk);
    if (walk->map && !walk->failed) return walk;
    yp_heap_walk_free(walk);
    return NULL;
}

void
yp_heap_walk_free(struct yp_heap_walk *walk)
{
    if (!walk) return;
    for (enum turn turn = 0; turn < TURNS; turn++) yp_queue_free(&walk->queues[turn]);
    for (uint32_t number = 1; number <= walk->page_count; number++) free(walk->pages[number]);
    yp_page_map_free(walk->map);
    free(walk->roots);
    free(walk);
}

yp_handle
yp_heap_handle(const struct yp_heap_walk *walk, VALUE object)
{
    const struct walked_page *page = yp_page_map_get(walk->map, object);
    return page && is_reached(page, object) ? handle_in(page, object) : 0;
}

VALUE
yp_heap_object(const struct yp_heap_walk *walk, yp_handle handle)
{
    return walk->pages[handle >> WORD_BITS]->start + handle % (1 << WORD_BITS) * sizeof(VALUE);
}

yp_handle *
yp_heap_parent(const struct yp_heap_walk *walk, yp_handle handle)
{
    const struct walked_page *page = walk->pages[handle >> WORD_BITS];
    return &page->parents[yp_slot_number(page->slots, yp_heap_object(walk, handle))];
}

const struct yp_heap_root *
yp_heap_root(const struct yp_heap_walk *walk, VALUE object)
{
    const struct yp_heap_root *found = NULL;
    for (const struct yp_heap_root *root = walk->roots; root < walk->roots + walk->root_count;
         root++) {
        if (root->object != object) continue;
        if (root->global) return root;
        if (!found || strcmp(found->kind, "machine_context") == 0) found = root;
    }
    return found;
}
