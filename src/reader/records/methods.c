/* Makes one method of all the frame ids, in all processes, that describe it. */
#include "reader/records/records.h"

struct method {
    struct yp_method method;
    const struct method *namesake; /* an earlier one with its name and path */
};

/* Strings are interned, so their addresses serve as keys. */
static void **
namesakes(struct yp_run *run, const char *name, const char *path)
{
    const char *key[] = {name, path};
    return yp_scratch_place(&run->store, &run->namesakes, (const void *)key, sizeof key);
}

/* The length of a name without the digits at its end. */
static size_t
before_digits(const char *name, size_t length)
{
    while (length > 0 && name[length - 1] >= '0' && name[length - 1] <= '9') length--;
    return length;
}

/* A template is compiled to a method whose name has numbers that differ between processes: Action
 * View's ends in __HASH_ID, and Tilt's is __tilt_ID. Returns the length without those, or 0. */
static size_t
template_name_length(const char *name)
{
    enum { SHORTEST_HASH = 10 };
    static const char tilt[] = "#__tilt_";
    size_t length = strlen(name), id = before_digits(name, length);
    if (id == length || id < sizeof tilt || name[id - 1] != '_') return 0;
    if (strncmp(name + id - strlen(tilt), tilt, strlen(tilt)) == 0) return id - 1;

    size_t hash = before_digits(name, id - 1);
    if (id - 1 - hash < SHORTEST_HASH || hash < 3 || strncmp(name + hash - 2, "__", 2) != 0)
        return 0;
    return hash - 2 - (name[hash - 3] == '_'); /* a negative hash has one for its sign */
}

static const char *
steady_name(struct yp_run *run, const struct yp_frame_type *type)
{
    size_t length = type->bytecode ? template_name_length(type->name) : 0;
    return length ? yp_store_string(&run->store, type->name, length) : type->name;
}

const struct yp_method *
yp_method_for(struct yp_run *run, enum yp_frame_kind kind, const struct yp_frame_type *type)
{
    const struct yp_code *code = type->bytecode ? &type->bytecode->code : NULL;
    const char *path = code ? code->path : "";
    int32_t line = code ? code->first_line : 0;
    const char *name = steady_name(run, type);
    const uint64_t key[] = {(uintptr_t)name, (uintptr_t)path, (uint64_t)line << 8 | kind};
    void **place = yp_scratch_place(&run->store, &run->method_keys, key, sizeof key);
    if (*place) return *place;

    struct method *new = yp_store_alloc(&run->store, 1, sizeof *new);
    uint32_t index = yp_list_add(&run->store, &run->methods, new);
    new->method = (struct yp_method){
        .index = index,
        .kind = kind,
        .name = name,
        .owner = type->owner,
        .path = path,
        .line = line,
        .code = code,
        .is_template = name != type->name,
    };
    if (code) {
        void **latest = namesakes(run, name, path);
        new->namesake = *latest;
        *latest = new;
    }
    return *place = new;
}

const struct yp_method *
yp_native_method_for(struct yp_run *run, const struct yp_frame_type *type)
{
    const char *key[] = {type->name, type->owner};
    void **place = yp_scratch_place(&run->store, &run->method_keys, (const void *)key, sizeof key);
    if (*place) return *place;

    struct yp_method *new = yp_store_alloc(&run->store, 1, sizeof *new);
    *new = (struct yp_method){
        .index = yp_list_add(&run->store, &run->methods, new),
        .kind = YP_FRAME_C_FUNCTION,
        .name = type->name,
        .owner = type->owner,
        .path = "",
        .is_native = true,
    };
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
    for (const struct method *at = *namesakes(run, steady_name(run, &outer), clause->path); at;
         at = at->namesake) {
        const struct yp_code *code = at->method.code;
        if (code->first_line > clause->first_line || code->last_line < clause->first_line) continue;
        if (!best || code->first_line > best->line) best = &at->method;
    }
    return best ? best : yp_method_for(run, YP_FRAME_METHOD, &outer);
}
