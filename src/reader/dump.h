/* The text files of the 2016 yarv-prof gem: a header, then `name,nanoseconds` for each instruction,
 * which lasts until the next line. */
#ifndef YP_READER_DUMP_H
#define YP_READER_DUMP_H

#include <stdio.h>

#include "reader/yarvprof.h"

enum { YP_DUMP_MAX_NAME = 63 };

/* Set `in` and `path`, and leave the rest as zeros. */
struct yp_dump {
    FILE *in;
    const char *path;
    bool cpu;      /* its clock; known once it has begun */
    uint64_t gaps; /* places where DTrace complained, or the last line is cut */
    bool failed;   /* and `error` says why */
    struct yp_error error;

    uint64_t line;
    char name[YP_DUMP_MAX_NAME + 1]; /* of the instruction that has begun, or empty */
    int64_t start_ns;
};

struct yp_dump_entry {
    char name[YP_DUMP_MAX_NAME + 1]; /* letters, digits and underscores */
    int64_t ns;                      /* negative where DTrace wrote lines out of order */
};

/* Reads up to the header. */
bool yp_dump_begin(struct yp_dump *dump);

/* False at the end, and on failure. */
bool yp_dump_next(struct yp_dump *dump, struct yp_dump_entry *entry);

#endif
