#include "format/gc.h"

#include <stddef.h>

struct reason {
    enum yp_gc_flag flag;
    const char *name;
};

static const char *
first_reason(const struct reason *reason, uint64_t flags)
{
    while (reason->name && !(flags & reason->flag)) reason++;
    return reason->name;
}

const char *
yp_gc_reason(const struct yp_gc *gc)
{
    static const struct reason reasons[] = {
        {YP_GC_BY_NEWOBJ, "newobj"}, {YP_GC_BY_MALLOC, "malloc"}, {YP_GC_BY_METHOD, "method"},
        {YP_GC_BY_CAPI, "capi"},     {YP_GC_BY_STRESS, "stress"}, {0, NULL},
    };
    return first_reason(reasons, gc->flags);
}

const char *
yp_gc_major_reason(const struct yp_gc *gc)
{
    static const struct reason reasons[] = {
        {YP_GC_MAJOR_BY_NOFREE, "nofree"},       {YP_GC_MAJOR_BY_OLDGEN, "oldgen"},
        {YP_GC_MAJOR_BY_SHADY, "shady"},         {YP_GC_MAJOR_BY_FORCE, "force"},
        {YP_GC_MAJOR_BY_OLDMALLOC, "oldmalloc"}, {0, NULL},
    };
    return first_reason(reasons, gc->flags);
}
