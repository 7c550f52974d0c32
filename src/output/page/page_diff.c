/* Each side of a diff has a tree of its own, and the script joins them by their methods' names. */
#include "output/page/writer.h"

char *
yp_page_side(const struct yp_view_input *input, const struct yp_measure *measure)
{
    struct yp_profile_query query = *input->query;

    query.by_name = query.exact_paths = true;
    query.keeps_trunk =
        true; /* two runs could be cut at different frames, and then match nowhere */
    query.weight = measure;

    struct yp_profile *profile = yp_profile_build(input->run, &query, input->error);
    if (!profile) return NULL;

    char *text = NULL;
    size_t size = 0;
    FILE *memory = yp_allocated(open_memstream(&text, &size));
    struct yp_page page = {.input = {.run = input->run, .query = &query, .profile = profile}};
    struct yp_page_writer writer = yp_page_writer_make(memory, &page);

    fputc('{', memory);

    struct yp_outline outline = yp_page_write_tree(&writer);
    yp_page_write_names(&writer, NULL);
    yp_page_write_run(&writer);
    yp_page_end_object(memory, &page);
    if (fclose(memory) != 0) yp_out_of_memory();
    yp_outline_free(&outline);
    yp_page_writer_free(&writer);
    yp_page_free(&page);
    yp_profile_free(profile);
    return text;
}

void
yp_page_write_diff(FILE *out, char *const sides[YP_SIDES], const struct yp_measure *measure,
                   const struct yp_change *total, struct yp_table changes)
{
    struct yp_page page = {0};
    struct yp_page_writer writer = yp_page_writer_make(out, &page);

    yp_page_open(out);
    fprintf(out, "\"sides\":[%s,\n%s],\n\"compared\":", sides[YP_BEFORE], sides[YP_AFTER]);
    fprintf(out,
            "{\"key\":\"%s\",\"title\":\"%s\",\"type\":\"%s\",\"before\":%lld,\"after\":%lld},\n",
            measure->name, measure->title, yp_page_type(yp_column_type_of(measure)),
            (long long)total->value[YP_BEFORE], (long long)total->value[YP_AFTER]);
    fputs("\"tables\":[", out);
    yp_page_write_grid(&writer, &(struct yp_grid){"change", "Changes", "diff", .table = changes},
                       NULL);
    fputs("],\n", out);
    yp_page_close(out, &page);
    yp_page_writer_free(&writer);
    yp_page_free(&page);
}
