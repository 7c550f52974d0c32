/* The files that a run has left: their state, their size, and moving them aside. Paths are
 * absolute. */
#ifndef YP_RECORDER_RUN_FILES_H
#define YP_RECORDER_RUN_FILES_H

#include <stdint.h>

#include "recorder/problem.h"

struct yp_run_files {
    uint64_t run; /* 0 if there is none */
    bool live;    /* one of its files is still being written */
};

struct yp_run_files yp_run_files_at(const char *first);

/* The bytes in `first` and the files beside it, as far as they belong to `run`. */
uint64_t yp_run_files_size(const char *first, uint64_t run);

/* The same for the files whose paths differ from `path` only after its last dash. */
uint64_t yp_run_files_series_size(const char *path, uint64_t run);

enum yp_clearance { YP_PATH_FREE, YP_PATH_NEEDED /* by another run */, YP_PATH_REFUSED };

/* Renames the finished run at `path`, if there is one, to PATH.old. */
enum yp_clearance yp_run_files_clear(const char *path, struct yp_problem *problem);

#endif
