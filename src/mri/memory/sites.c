#include "mri/memory/sites.h"

#include "mri/session/identity.h"
#include "recorder/os/clock.h"

enum {
    MAX_SITES = 1 << YP_SITE_BITS,
    HASH_BITS = 16,
    /* A site's first stack is always sampled, and the next ones ever more rarely, up to this. */
    INTERVAL = 64 << 10,
    INTERVAL_GROWTH = 3,
    /* A sample stands for at least this much for each frame, which bounds a deep stack's cost. */
    LEAST_BYTES_PER_FRAME = 512,
};

struct yp_site *yp_sites;

static uint32_t last_id, last_inherited;
static _Atomic uint32_t *first_with_hash;
static struct kept_path {
    struct kept_path *next;
    char text[];
} * paths;

bool
yp_sites_begin(void)
{
    if (!yp_sites) yp_sites = calloc(MAX_SITES, sizeof *yp_sites); /* touched only as it fills */
    free(first_with_hash);
    first_with_hash = calloc(1 << HASH_BITS, sizeof *first_with_hash);
    last_inherited = last_id;
    for (uint32_t id = 1; yp_sites && id <= last_inherited; id++) {
        yp_sites[id].place = (struct yp_stack_entry){0};
        yp_sites[id].home = 0;
    }
    return yp_sites && first_with_hash;
}

void
yp_sites_end(void)
{
    for (struct kept_path *next = NULL; paths; paths = next) {
        next = paths->next;
        free(paths);
    }
    free(yp_sites);
    free(first_with_hash);
    yp_sites = NULL;
    first_with_hash = NULL;
    last_id = 0;
}

enum use_of_path { PATH_KEPT = INT32_MAX - 1, PATH_COMPILED };

static struct yp_id_key
path_key(VALUE path, enum use_of_path use)
{
    return (struct yp_id_key){st_hash(RSTRING_PTR(path), (size_t)RSTRING_LEN(path), 0), use};
}

struct yp_stack_entry
yp_site_place(struct yp_stream *stream, const rb_control_frame_t *cfp)
{
    if (!yp_is_compiling(cfp))
        return (struct yp_stack_entry){yp_frame_id(stream, cfp), yp_position(cfp, cfp->pc)};

    VALUE path = rb_iseq_path(cfp->iseq);
    uint32_t id = yp_ids_slot(&stream->ids, path_key(path, PATH_COMPILED))->id;
    if (!id) {
        unsigned level = 0;
        RB_VM_LOCK_ENTER_LEV_NB(&level);
        id = yp_stand_in_frame(stream->session, "(compiling)", RSTRING_PTR(path), 0, 0);
        RB_VM_LOCK_LEAVE_LEV(&level);
        if (id) yp_ids_add(&stream->ids, path_key(path, PATH_COMPILED), id);
    }
    return (struct yp_stack_entry){id, 0};
}

/* The sites of one file share the copy that its first has. NULL if there is no memory. */
static const char *
keep_path(struct yp_stream *stream, VALUE path, uint32_t id)
{
    size_t size = (size_t)RSTRING_LEN(path);
    struct yp_id_key key = path_key(path, PATH_KEPT);
    uint32_t first = yp_ids_slot(&stream->ids, key)->id;
    if (first) return yp_sites[first].path;

    struct kept_path *kept = calloc(1, sizeof *kept + size + 1);
    if (!kept) return NULL;
    kept->next = paths;
    paths = kept;
    yp_ids_add(&stream->ids, key, id);
    return memcpy(kept->text, RSTRING_PTR(path), size);
}

/* What a census needs. False if there is no memory. */
static bool
locate(struct yp_stream *stream, uint32_t id, const rb_control_frame_t *cfp)
{
    struct yp_site *site = &yp_sites[id];
    const rb_iseq_t *iseq = yp_frame_iseq(cfp);
    if (!iseq && !yp_is_compiling(cfp)) return true;
    const rb_control_frame_t *home = cfp;
    while (VM_FRAME_TYPE(home) == VM_FRAME_MAGIC_RESCUE) home++;
    if (home != cfp) site->home = yp_frame_id(stream, home);
    if (iseq)
        site->line =
            (int32_t)rb_iseq_line_no(iseq, site->place.position - (site->place.position > 0));
    site->path = keep_path(stream, rb_iseq_path(cfp->iseq), id);
    return site->path != NULL;
}

static _Atomic uint32_t *
chain_of(struct yp_stack_entry place)
{
    uint64_t key = (uint64_t)place.frame << 32 | place.position;
    return &first_with_hash[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - HASH_BITS)];
}

uint32_t
yp_site_find(struct yp_stack_entry place)
{
    uint32_t id = *chain_of(place);
    while (id && memcmp(&yp_sites[id].place, &place, sizeof place) != 0) id = yp_sites[id].next;
    return id;
}

uint32_t
yp_site_id(struct yp_stream *stream, const rb_control_frame_t *cfp, struct yp_stack_entry place)
{
    uint32_t id = yp_site_find(place);
    if (id) return id;

    unsigned level = 0;
    RB_VM_LOCK_ENTER_LEV_NB(&level);
    if (last_id + 1 < MAX_SITES) {
        id = ++last_id;
        yp_sites[id].place = place;
        yp_sites[id].next = *chain_of(place);
        *chain_of(place) = id;
    }
    /* With no census, the rest can share site 0's countdown. */
    if (yp_births_kept && !(id && locate(stream, id, cfp)))
        yp_channel_fail(stream->session->channel, YP_END_EXHAUSTED);
    RB_VM_LOCK_LEAVE_LEV(&level);
    return id;
}

void
yp_site_restart(struct yp_site *site, size_t bytes, uint32_t depth)
{
    size_t longest = (size_t)depth * LEAST_BYTES_PER_FRAME;
    if (longest < INTERVAL) longest = INTERVAL;
    size_t interval = INTERVAL_GROWTH * (site->interval + (bytes < longest ? bytes : longest));
    site->interval = (uint32_t)(interval < longest ? interval : longest);
    /* At random, or callers that take turns could always be missed. */
    uint64_t noise = yp_clock_ns() * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    site->countdown = site->interval / 2 + (uint32_t)(noise * site->interval >> 32);
}

bool
yp_site_is_inherited(uint32_t id)
{
    return id && id <= last_inherited;
}

uint32_t
yp_site_stack(struct yp_session *session, uint32_t id, struct yp_stack_entry stack[2])
{
    struct yp_site *site = &yp_sites[id];
    uint32_t depth = 0;
    if (yp_site_is_inherited(id) && site->path && !site->place.frame)
        site->place.frame =
            yp_stand_in_frame(session, "(before the fork)", site->path, site->line, 0);
    if (site->home) stack[depth++] = (struct yp_stack_entry){site->home, 0};
    if (site->place.frame) stack[depth++] = site->place;
    return depth;
}
