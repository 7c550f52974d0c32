/* --by method, file, class and thread */
#include "analysis/label.h"
#include "output/views/views.h"

#include <string.h>

#define BY_CALLS(by) .build = yp_build_flat, .grouping = (by), .count_title = "Calls"
#define NAME_COLUMN(title) YP_ENTRY_COLUMN(NULL, title, TEXT, label, YP_COLUMN_NAME)

static void
describe_method(struct yp_entry *entry, const struct yp_row *row, struct yp_arena *arena)
{
    if (!row->method) return;
    entry->label = yp_label(arena, row->method);
    if (!YP_IS_COMPILER(row->name)) entry->remark = yp_location(arena, row->path, row->line);
}

static const struct yp_column method_columns[] = {
    NAME_COLUMN("Method"),
    YP_ENTRY_COLUMN(NULL, "Defined at", TEXT, remark, YP_COLUMN_REMARK),
    YP_ENTRY_COLUMN("path", NULL, TEXT, path, 0),
    YP_ENTRY_COLUMN("line", NULL, ID, line, YP_COLUMN_ASCENDING),
    {0},
};

const struct yp_view yp_method_view = {
    .name = "method",
    .page_title = "Methods",
    BY_CALLS(YP_BY_METHOD),
    .compare = yp_compare_flat,
    .columns = method_columns,
    .describe = describe_method,
};

static void
describe_file(struct yp_entry *entry, const struct yp_row *row, struct yp_arena *arena)
{
    entry->label = yp_file_label(arena, row->name);
}

const struct yp_view yp_file_view = {
    .name = "file",
    .page_title = "Files",
    BY_CALLS(YP_BY_FILE),
    .compare = yp_compare_flat,
    .columns = (const struct yp_column[]){NAME_COLUMN("File"), {0}},
    .describe = describe_file,
};

const struct yp_view yp_class_view = {
    .name = "class",
    .page_title = "Classes",
    BY_CALLS(YP_BY_CLASS),
    .compare = yp_compare_flat,
    .columns = (const struct yp_column[]){NAME_COLUMN("Class"), {0}},
};

static void
describe_thread(struct yp_entry *entry, const struct yp_row *row, struct yp_arena *arena)
{
    (void)arena;
    if (row->thread) entry->number = row->thread->process->pid;
}

static const struct yp_column thread_columns[] = {
    NAME_COLUMN("Thread"), YP_ENTRY_COLUMN("pid", NULL, ID, number, YP_COLUMN_ASCENDING), {0}};

const struct yp_view yp_thread_view = {
    .name = "thread",
    .abilities = YP_HAS_CLOCK,
    .subject = "a report by thread",
    BY_CALLS(YP_BY_THREAD),
    .columns = thread_columns,
    .describe = describe_thread,
};
