#ifndef YP_SUPPORT_CORES_H
#define YP_SUPPORT_CORES_H

#include <sched.h>
#include <stddef.h>

/* Those that this process may run on. */
static inline size_t
yp_core_count(void)
{
    cpu_set_t cpus;

    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (size_t)CPU_COUNT(&cpus) : 1;
}

#endif
