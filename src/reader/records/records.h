/* Turns a file's records into the tables of its run. */
#ifndef YP_READER_RECORDS_RECORDS_H
#define YP_READER_RECORDS_RECORDS_H

#include "reader/run/run.h"

/* records.c: false if any record was malformed; the others are kept. */
bool yp_records_read(struct yp_run *run, struct yp_file *file, struct yp_fields *in);

/* gc_records.c. A visit calls only `collection`, `pause` and `heap`. */
void yp_check_collection(struct yp_run *run, struct yp_file *file, struct yp_fields *in);
void yp_check_pause(struct yp_run *run, struct yp_file *file, struct yp_fields *in);
void yp_visit_gc_records(struct yp_run *run, const struct yp_reporter *on, void *user);
/* Reads again the chunks in which a record added to the file's gc_records. */
typedef void yp_chunk_visitor(const struct yp_file *file, struct yp_fields *records, void *user);
void yp_visit_gc_chunks(struct yp_run *run, struct yp_file *file, yp_chunk_visitor *visit,
                        void *user);

/* census.c. A visit gives cursors that lack only their user. */
struct yp_census_reader {
    void (*give)(void *user, struct yp_cursor *cursor, const struct yp_survivors *survivors);
    void *user;
    const bool *methods_hidden;
    struct yp_arena *arena;
};
void yp_check_survivors(struct yp_run *run, struct yp_file *file, struct yp_fields *in);
void yp_read_census(struct yp_run *run, struct yp_file *file, struct yp_fields *in);
void yp_censuses_place(struct yp_run *run);
void yp_visit_censuses(struct yp_run *run, const struct yp_census_reader *reader);

/* heap_records.c */
bool yp_heap_read(const struct yp_file *file, struct yp_fields *in, struct yp_heap_state *state);
void yp_check_heap(struct yp_run *run, struct yp_file *file, struct yp_fields *in);
void yp_read_gc_settings(struct yp_run *run, struct yp_file *file, struct yp_fields *in);

/* marks.c. Placing puts the marks in order, on the run's axis. */
void yp_read_mark(struct yp_run *run, struct yp_file *file, struct yp_fields *in);
void yp_read_mark_begun(struct yp_run *run, struct yp_file *file, struct yp_fields *in);
void yp_read_query(struct yp_run *run, struct yp_file *file, struct yp_fields *in);
void yp_read_fiber(struct yp_run *run, struct yp_file *file, struct yp_fields *in);
void yp_marks_place(struct yp_run *run);

/* tallies.c. Finishing a file gives its tallies to the run. */
void yp_read_detail(struct yp_run *run, struct yp_file *file, struct yp_fields *in);
void yp_read_tallies(struct yp_run *run, struct yp_file *file, struct yp_fields *in);
void yp_tallies_finish(struct yp_run *run, struct yp_file *file);

/* native.c. A stack's ids are those of the file's `native_types`, outermost first. */
void yp_native_begin(struct yp_run *run, struct yp_file *file);
void yp_read_native_function(struct yp_run *run, struct yp_file *file, struct yp_fields *in);
void yp_read_native_stacks(struct yp_run *run, struct yp_file *file, struct yp_fields *in);
struct yp_native_stack {
    const uint32_t *ids;
    size_t depth;
};
struct yp_native_stack yp_native_stack(const struct yp_file *file, uint64_t capture);

/* code.c */
struct yp_opcode_set *yp_opcodes_read(struct yp_run *run, struct yp_fields *in);
struct yp_bytecode *yp_code_read(struct yp_run *run, struct yp_opcode_set *opcodes,
                                 struct yp_fields *in);
void yp_code_begin(struct yp_run *run);
extern const uint16_t yp_no_tag; /* one that no event has */

/* methods.c */
const struct yp_method *yp_method_for(struct yp_run *run, enum yp_frame_kind kind,
                                      const struct yp_frame_type *type);
const struct yp_method *yp_native_method_for(struct yp_run *run, const struct yp_frame_type *type);
const struct yp_method *yp_method_of_clause(struct yp_run *run, const struct yp_frame_type *type);

#endif
