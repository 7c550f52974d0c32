/* Which of the program's own lines leads to the most time in gems. `--exclude gems` would tell, but
 * only by reading the run again. */
#include "output/overview/overview.h"

#include "support/index.h"

struct line_sum {
    struct yp_key key;
    int64_t ns;
};

/* A frame of the stack that is being walked. */
struct level {
    bool in_gem;
    struct line_sum *line; /* the own line that it counts towards, or NULL */
    const struct yp_instruction *site;
};

static bool
is_in_gem(const struct yp_method *method, bool caller_is)
{
    if (!method->code || yp_is_built_in(method)) return caller_is;
    return yp_path_in_gem(method->path) != NULL;
}

struct yp_gem_caller
yp_heaviest_gem_caller(const struct yp_profile *profile)
{
    struct level *levels = yp_alloc(profile->node_count + 1, sizeof *levels);
    struct yp_index lines = yp_index_make(8);
    struct yp_arena arena = {0};
    struct yp_gem_caller heaviest = {0};

    for (struct yp_walk walk = {.top = profile->root}; yp_walk(&walk);) {
        const struct yp_node *node = walk.node;
        if (walk.leaving || !node->method) continue;

        struct level *level = &levels[node->depth];
        const struct yp_instruction *site = node->site;
        if (!is_in_gem(node->method, level[-1].in_gem)) {
            *level = (struct level){0};
        } else if (level[-1].in_gem) {
            *level = level[-1];
        } else {
            *level = (struct level){true, NULL, site};
            if (site && yp_is_own_path(site->code->path))
                level->line = yp_index_get(
                    &lines, (struct yp_key){site->code->path, NULL, (uint64_t)site->line}, &arena,
                    sizeof *level->line);
        }
        if (level->line && (level->line->ns += node->self.running_ns) > heaviest.running_ns)
            heaviest = (struct yp_gem_caller){level->site, level->line->ns};
    }
    yp_arena_free(&arena);
    free(lines.slots);
    free(levels);
    return heaviest;
}
