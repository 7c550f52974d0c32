/* What is said of a whole run: in a report's header, by `info`, and above the table of `gc`. */
#ifndef YP_OUTPUT_SUMMARIES_SUMMARIES_H
#define YP_OUTPUT_SUMMARIES_SUMMARIES_H

#include "analysis/gc/advice.h"
#include "analysis/gc/triggers.h"
#include "analysis/instructions/instructions.h"
#include "analysis/tree/profile.h"
#include "format/modes.h"
#include "output/text/table.h"
#include "output/text/units.h"

#include <stdio.h>

/* Writes what was recorded, and what to know before trusting its figures, as printable lines that
 * start with `prefix`. Call it after the replay, which finds damage. */
void yp_summary_write(FILE *out, const char *prefix, const struct yp_info *info,
                      const struct yp_profile_query *query);

/* Writes a line of what a view adds up to. */
void yp_summary_totals(FILE *out, const char *prefix, const struct yp_figures *totals);

/* What a run holds, for people and for scripts. */
void yp_info_write_text(FILE *out, const struct yp_info *info,
                        const struct yp_event_counts *events);
void yp_info_write_json(FILE *out, const struct yp_info *info,
                        const struct yp_event_counts *events);

/* Writes what the collections come to, a labelled line for each topic. The log and the triggers
 * must be of one selection. */
void yp_gc_summary_write(FILE *out, const struct yp_gc_log *log,
                         const struct yp_triggers *triggers);

/* The RUBY_GC_* settings in force, as further lines of that. The log must have points. */
void yp_gc_settings_write(FILE *out, const struct yp_heap_log *log);

/* Advice as lines for a shell; and as a table, whose rows the caller frees. */
void yp_gc_advice_write(FILE *out, const struct yp_gc_advice *advice);
struct yp_table yp_gc_advice_table(const struct yp_gc_advice *advice, struct yp_arena *arena);

/* The first process's program, or the last that it exec'd, as `bundle exec` does. */
const char *yp_run_program(const struct yp_info *info);

/* Why its recording ends: "stopped", "size limit" and so on. */
const char *yp_end_name(const struct yp_process *process);

/* "7.7 ns an instruction", or empty in a mode that has no such cost. */
struct yp_human yp_probe_cost(const struct yp_process *process);

/* Samples for each second on the CPU: those taken, or those asked for if no file says. */
int64_t yp_sample_rate(const struct yp_info *info);

#endif
