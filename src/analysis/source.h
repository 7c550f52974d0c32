/* The source file of recorded code, as it is on disk today. */
#ifndef YP_ANALYSIS_SOURCE_H
#define YP_ANALYSIS_SOURCE_H

#include "analysis/memory.h"
#include "reader/yarvprof.h"

enum yp_source_state { YP_SOURCE_SAME, YP_SOURCE_CHANGED, YP_SOURCE_GONE, YP_SOURCE_NONE };

struct yp_source {
    enum yp_source_state state;
    const char **lines; /* without line ends, and with tabs expanded; free() the array */
    size_t count;
};

/* The lines live in `arena`. */
struct yp_source yp_source_read(const struct yp_code *code, struct yp_arena *arena);

#endif
