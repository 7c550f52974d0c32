#include "analysis/label.h"

#include "analysis/filter.h"

#include <string.h>

const char *
yp_label_of_file(const char *path)
{
    const char *file = strrchr(path, '/');
    const char *directory = file ? memrchr(path, '/', (size_t)(file - path)) : NULL;

    return directory ? directory + 1 : path;
}

const char *
yp_label_before_file(struct yp_arena *arena, const struct yp_method *method)
{
    const char *name = method->name;

    if (strcmp(name, "<top (required)>") == 0) return "<top (required)> ";
    /* Ruby names the frame in which it loads an extension by the path. */
    if (*name == '/' && strcmp(name, method->path) == 0) return "(loading) ";
    if (!method->is_template) return NULL;
    return yp_arena_sprintf(arena, "%.*s", (int)(yp_enclosing_name(method) - name), name);
}

const char *
yp_label(struct yp_arena *arena, const struct yp_method *method)
{
    const char *start = yp_label_before_file(arena, method);

    return start ? yp_arena_sprintf(arena, "%s%s", start, yp_label_of_file(method->path))
                 : method->name;
}
