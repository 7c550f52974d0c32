/* What a view asks of a run. */
#ifndef YP_ANALYSIS_QUERY_H
#define YP_ANALYSIS_QUERY_H

#include "analysis/filter.h"
#include "analysis/measure.h"
#include "format/modes.h"

enum yp_split { YP_SPLIT_NONE, YP_SPLIT_THREADS, YP_SPLIT_FIBERS, YP_SPLIT_MARKS };

struct yp_profile;

struct yp_profile_query {
    struct yp_selection selection;
    struct yp_filter filter;
    enum yp_split split; /* puts a node under the root for each thread, fiber or set of marks */
    const struct yp_mark_index *marks; /* for the last of those */
    bool positions;       /* fills `bodies`, `allocations` and `retained`, at some cost */
    bool by_name;         /* one node for each caller and method, whatever the line */
    bool no_blocks;       /* hides blocks */
    bool no_instructions; /* is quicker, for not counting the instructions of a trace */
    bool keeps_trunk;     /* under --mark, stacks still start at their bottom */
    bool census_only;     /* is far quicker, for reading no events */
    bool distributions;   /* of a trace's executions are wanted in the profile's `opcodes` */
    bool extras;          /* with `positions` and no split: fills `mark_costs` and `tiers` */
    /* Past this many nodes, over all workers, the lightest paths are dropped; 0 for no limit. */
    uint64_t max_nodes;
    /* For a view that shows paths. One that is dropped and comes back lacks its earlier calls: if
     * it is light it is marked as incomplete, and otherwise the run is replayed again, keeping the
     * heaviest from the start. Without positions, the profile is then of no use for flat tables. */
    bool exact_paths;
    /* In place of shrinking, a full tree is added up, given to this on its worker's thread, and
     * begun again. The profile is then only what came after. Or NULL. */
    void (*drain)(void *user, const struct yp_profile *part);
    void *drain_user;
    const struct yp_measure *weight; /* what makes a path heavy, if not the mode's usual; or NULL */
    const char *source_root;         /* where the program's checkout is now, or NULL */
    struct yp_trigger_search *triggers; /* is given each pause; or NULL */
};

#endif
