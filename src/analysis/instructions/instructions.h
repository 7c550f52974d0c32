/* How often each opcode, or each pair of consecutive opcodes, ran and how long it took. */
#ifndef YP_ANALYSIS_INSTRUCTIONS_INSTRUCTIONS_H
#define YP_ANALYSIS_INSTRUCTIONS_INSTRUCTIONS_H

#include "analysis/histogram.h"
#include "analysis/instructions/opcode_sums.h"
#include "analysis/query.h"
#include "reader/dump.h"
#include "support/memory.h"

/* An execution's time is running time: it includes the C functions that it calls and what is left
 * of it after a GC, but not the GC, waiting, or Ruby frames that it calls. A pair is two
 * instructions that one thread ran in a row, and has the time of the second. */
struct yp_instruction_row {
    const char *name;   /* lives as long as the run */
    const char *second; /* the pair's second opcode; NULL in a table of single ones */
    uint64_t count;     /* executions; in a `sample` recording, samples */
    double total_ns;    /* corrected, so it can be negative, except from yp_opcode_table */
    /* Only for single opcodes in a `trace` recording. None is negative. */
    double mean_ns, variance, stdev_ns, median_ns, p99_ns, max_ns;
    struct yp_histogram *histogram; /* one of the query's, if it has them */
};

struct yp_instruction_table {
    struct yp_instruction_row *rows; /* those that ran, in no useful order; free() it */
    size_t count;
    bool timed;        /* total_ns has meaning: not in a `count` recording */
    bool distribution; /* so do mean_ns and the rest */
    double outside_ns; /* running time with no Ruby frame on the stack, which is in no row */
};

struct yp_instruction_query {
    const struct yp_selection *selection;                     /* or NULL */
    bool (*take)(void *user, const struct yp_method *method); /* as in yp_reporter, or NULL */
    void *user;
    struct yp_histogram *histograms; /* empty ones to fill, by opcode; or NULL */
    bool pairs;
};

/* Fails, saying which mode to record in, if the run has nothing to make the table from. */
bool yp_instruction_table(struct yp_run *run, const struct yp_instruction_query *query,
                          struct yp_instruction_table *table, struct yp_error *error);

/* The same, from what has been found already. */
struct yp_instruction_table yp_instruction_rows(const struct yp_opcode_sums *sums,
                                                const struct yp_info *info,
                                                const struct yp_instruction_query *query);

/* opcodes.c: the table as views show it. It is filtered like a profile, no total is negative, and
 * rows are heaviest first. `histograms` is as in the query above. */
bool yp_opcode_table(struct yp_run *run, const struct yp_profile_query *query, bool pairs,
                     struct yp_instruction_table *table, struct yp_histogram *histograms,
                     struct yp_error *error);

/* The same for single opcodes, but it reads the run only if the profile has no `opcodes`. */
bool yp_opcode_table_of(struct yp_run *run, const struct yp_profile_query *query,
                        const struct yp_profile *profile, struct yp_instruction_table *table,
                        struct yp_histogram *histograms, struct yp_error *error);

/* dump_table.c: the instruction table of one of the gem's dumps. */

/* Reads a dump that has begun. Rows are in order of first appearance, with names in `names`, and
 * have no median, p99 or maximum. Free them even if this fails, which sets dump->error. */
bool yp_dump_table(struct yp_dump *dump, struct yp_arena *names,
                   struct yp_instruction_table *table);

/* sequence.c: a trace as the gem has it, with each instruction in the order begun, lasting until
 * the next. */

/* `ns` is running time: whole, and never negative. What the correction takes below zero, and the
 * fraction, are carried over to the next execution of the same opcode, so that sums stay right. */
typedef void yp_sequence_callback(void *user, uint32_t opcode, double ns);

bool yp_instruction_sequence(struct yp_run *run, const struct yp_selection *selection,
                             yp_sequence_callback *each, void *user, struct yp_error *error);

/* event_counts.c: how many events of each kind a run holds. Counting them checks every byte of the
 * run. */

struct yp_event_counts {
    uint64_t instructions, calls, samples, allocations;
};

bool yp_count_events(struct yp_run *run, const struct yp_selection *selection,
                     struct yp_event_counts *events, struct yp_error *error);

#endif
