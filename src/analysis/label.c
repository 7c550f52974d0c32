#include "analysis/label.h"

#include "analysis/filter.h"

#include <string.h>

enum { SHORTEST_HASH = 10 };

/* The file and its directory. */
static const char *
path_end(const char *path)
{
    const char *file = strrchr(path, '/');
    const char *directory = file ? memrchr(path, '/', (size_t)(file - path)) : NULL;

    return directory ? directory + 1 : path;
}

/* Action View compiles a template to a method whose name ends in __HASH_ID. */
static bool
is_template(const char *name)
{
    static const char digits[] = "0123456789";
    const char *id = strrchr(name, '_');
    const char *hash = id ? memrchr(name, '_', (size_t)(id - name)) : NULL;

    return hash && hash > name && hash[-1] == '_' && id - hash > SHORTEST_HASH &&
           hash + 1 + strspn(hash + 1, digits) == id && id[1] && !id[1 + strspn(id + 1, digits)];
}

const char *
yp_label(struct yp_arena *arena, const struct yp_method *method)
{
    const char *name = method->name;

    if (strcmp(name, "<top (required)>") == 0)
        return yp_arena_sprintf(arena, "%s %s", name, path_end(method->path));
    if (!method->code || !is_template(name)) return name;
    return yp_arena_sprintf(arena, "%.*s%s", (int)(yp_enclosing_name(method) - name), name,
                            path_end(method->path));
}
