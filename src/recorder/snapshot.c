#include "recorder/snapshot.h"

#include <unistd.h>

#include "recorder/paths.h"
#include "recorder/run_files.h"

bool
yp_snapshot_open(struct yp_sink *sink, const struct yp_target *recording, const char *request,
                 uint64_t limit, struct yp_problem *problem)
{
    struct yp_path numbered = yp_path_tagged(recording->path, "snapshot-", (int)getpid());
    struct yp_target target;
    if (!yp_target_init(&target, request ? request : numbered.text, problem)) return false;
    target.run = recording->run; /* which the copied chunks' checksums cover */

    uint64_t spent = request ? 0 : yp_run_files_series_size(target.path, target.run);
    if (!yp_sink_open(sink, &target, request ? YP_CLAIM_REPLACE : YP_CLAIM_NUMBER, limit, problem))
        return false;
    sink->spent = spent;
    return true;
}
