/* Each SQL statement that ran, with its part of the run, so that a selection can have its own. */
#include "output/page/writer.h"

#include "analysis/tables/query_table.h"

enum { MOST_QUERIES = 100000 };

struct query_list {
    struct yp_page_writer *writer;
    struct yp_partition *partition;
    struct yp_index known; /* threads by process and id; statements by text and line */
    struct yp_arena arena;
    const struct yp_query **statements; /* the first to run each */
    size_t statement_count, count;
};

struct known_item {
    struct yp_key key;
    size_t number; /* from 1 */
};

static size_t *
number_of(struct query_list *list, struct yp_key key)
{
    struct known_item *item = yp_index_get(&list->known, key, &list->arena, sizeof *item);

    return &item->number;
}

/* Its statement, thread, step, set of marks, unit of work and length. */
static void
put_query(void *user, const struct yp_query *query)
{
    struct query_list *list = user;
    FILE *out = list->writer->out;
    size_t thread = *number_of(list, (struct yp_key){query->process, NULL, query->thread_id});
    if (++list->count > MOST_QUERIES || !thread) return;

    size_t *statement =
        number_of(list, (struct yp_key){query->statement, query->path, (uint64_t)query->line});
    if (!*statement) {
        *YP_APPEND(list->statements, list->statement_count) = query;
        *statement = list->statement_count;
    }

    const struct yp_part *part =
        yp_stay_at(list->partition, list->writer->profile->info->threads[thread - 1], query->fiber,
                   query->start_ns, query->start_ns)
            .part;
    const struct yp_mark *unit = yp_open_marks_unit(yp_marks_open_at(
        &list->partition->index, query->process, query->thread_id, query->fiber, query->start_ns));
    yp_pack(out, (int64_t)*statement - 1);
    yp_pack_part(out, part);
    yp_pack(out, unit ? (int64_t)unit->index + 1 : 0);
    yp_pack(out, yp_whole_ns(query->end_ns - query->start_ns));
}

static void
put_statements(const struct query_list *list)
{
    FILE *out = list->writer->out;

    fputs("\"statements\":[", out);
    for (size_t i = 0; i < list->statement_count; i++) {
        const struct yp_query *query = list->statements[i];

        fputs(i ? ",\n[" : "[", out);
        yp_put_json(out, query->statement);
        fprintf(out, ",%u,%d,%d]", (unsigned)yp_page_path(list->writer, query->path),
                (int)query->line, query->housekeeping);
    }
    fputs("],\n", out);
}

void
yp_page_write_queries(struct yp_page_writer *writer, struct yp_partition *partition)
{
    const struct yp_view_input *input = &writer->page->input;
    const struct yp_info *info = writer->profile->info;
    struct query_list list = {writer, partition, .known = yp_index_make(8)};

    for (size_t i = 0; i < info->thread_count; i++)
        *number_of(&list, (struct yp_key){info->threads[i]->process, NULL, info->threads[i]->id}) =
            i + 1;
    fputs("\"queries\":\"", writer->out);

    bool read = yp_replay(input->run, &input->query->selection,
                          &(struct yp_reporter){.query = put_query}, &list, input->error);
    fprintf(writer->out, "\",\"hasAllQueries\":%d,\"nPlusOne\":%d,\n",
            read && list.count <= MOST_QUERIES, YP_LEAST_N_PLUS_ONE);
    put_statements(&list);
    free((void *)list.statements);
    free(list.known.slots);
    yp_arena_free(&list.arena);
}
