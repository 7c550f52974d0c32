/* Makes one method of all the frame ids, in all processes, that describe it. */
#include "reader/run.h"

struct method {
    struct yp_method method;
    const struct method *namesake; /* an earlier one with its name and path */
};

/* Strings are interned, so their addresses serve as keys. */
static void **
namesakes(struct yp_run *run, const char *name, const char *path)
{
    const char *key[] = {name, path};
    return yp_map_place(&run->store, &run->namesakes, (const void *)key, sizeof key);
}

const struct yp_method *
yp_method_for(struct yp_run *run, enum yp_frame_kind kind, const struct yp_frame_type *type)
{
    const struct yp_code *code = type->bytecode ? &type->bytecode->code : NULL;
    const char *path = code ? code->path : "";
    int32_t line = code ? code->first_line : 0;
    const uint64_t key[] = {kind, (uintptr_t)type->name, (uintptr_t)path, (uint64_t)line};
    void **place = yp_map_place(&run->store, &run->method_keys, key, sizeof key);
    if (*place) return *place;

    struct method *new = yp_store_alloc(&run->store, 1, sizeof *new);
    uint32_t index = yp_list_add(&run->store, &run->methods, new);
    new->method = (struct yp_method){index, kind, type->name, type->owner, path, line, code};
    if (code) {
        void **latest = namesakes(run, type->name, path);
        new->namesake = *latest;
        *latest = new;
    }
    return *place = new;
}

/* With no stack to tell, a clause is part of the innermost namesake whose lines enclose it. */
const struct yp_method *
yp_method_of_clause(struct yp_run *run, const struct yp_frame_type *type)
{
    if (!type->bytecode) return yp_method_for(run, YP_FRAME_C_FUNCTION, type);
    struct yp_frame_type outer = *type;
    while (strncmp(outer.name, "rescue in ", 10) == 0 || strncmp(outer.name, "ensure in ", 10) == 0)
        outer.name += 10;
    outer.name = yp_store_string(&run->store, outer.name, strlen(outer.name));

    const struct yp_code *clause = &type->bytecode->code;
    const struct yp_method *best = NULL;
    for (const struct method *at = *namesakes(run, outer.name, clause->path); at;
         at = at->namesake) {
        const struct yp_code *code = at->method.code;
        if (code->first_line > clause->first_line || code->last_line < clause->first_line) continue;
        if (!best || code->first_line > best->line) best = &at->method;
    }
    return best ? best : yp_method_for(run, YP_FRAME_METHOD, &outer);
}
