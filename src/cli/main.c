/* The table of commands. */
#include "cli/reading/request.h"
#include "support/memory.h"

#include <stdlib.h>
#include <string.h>

extern const struct yp_command yp_record_command, yp_report_command, yp_tree_command,
    yp_callers_command, yp_annotate_command, yp_gc_command, yp_jit_command, yp_plot_command,
    yp_html_command, yp_export_command, yp_diff_command, yp_info_command, yp_verify_command,
    yp_attach_command, yp_build_ruby_command, yp_load_command;

static int help(struct yp_request *request, int count, char **operands);

static const struct yp_command help_command = {
    .name = "help",
    .summary = "show a command's options and examples",
    .usage = "[COMMAND]",
    .examples = "yarv-prof help report\n",
    .run = help,
};

static const struct yp_command *const commands[] = {
    &yp_record_command,   &yp_report_command, &yp_tree_command,       &yp_callers_command,
    &yp_annotate_command, &yp_gc_command,     &yp_jit_command,        &yp_plot_command,
    &yp_html_command,     &yp_export_command, &yp_diff_command,       &yp_info_command,
    &yp_verify_command,   &yp_attach_command, &yp_build_ruby_command, &help_command,
};

static const struct yp_command *
find_command(const char *name)
{
    for (size_t i = 0; i < YP_LENGTH(commands); i++)
        if (strcmp(commands[i]->name, name) == 0) return commands[i];
    yp_fail_usage("'%s' is not a command", name);
}

static void
overview(FILE *out)
{
    fputs("Usage: yarv-prof COMMAND [OPTIONS] [FILE...]\n"
          "       yarv-prof --load FILE [--csv] [--raw] [--insn=NAME]\n"
          "       yarv-prof -v | --version | -h | --help\n\nCommands:\n",
          out);
    for (size_t i = 0; i < YP_LENGTH(commands); i++)
        fprintf(out, "  %-12s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\nFILE defaults to " YP_DEFAULT_FILE ". To start:\n"
          "  yarv-prof record -- ruby app.rb\n"
          "  yarv-prof report\n",
          out);
}

static int
run(const struct yp_command *command, int argc, char **argv)
{
    struct yp_request request;
    struct yp_option *shared = yp_request_options(&request, command->groups);
    int status = yp_command_run(command, shared, &request, argc, argv);

    yp_finish_results(&request);
    free(request.query.filter.include.items);
    free(request.query.filter.exclude.items);
    free(shared);
    return status;
}

static int
help(struct yp_request *request, int count, char **operands)
{
    (void)request;
    if (count > 1) yp_fail_usage("help takes one command");
    if (count == 1)
        return run(find_command(operands[0]), 2, (char *[]){operands[0], "--help", NULL});
    overview(stdout);
    return YP_EXIT_OK;
}

static bool
is_option(const char *argument, const char *letter, const char *name)
{
    return strcmp(argument, letter) == 0 || strcmp(argument, name) == 0;
}

static void
out_of_memory(void)
{
    fputs("yarv-prof: out of memory; --depth, --thread, --from and --to make a view smaller\n",
          stderr);
    _Exit(YP_EXIT_FAILURE);
}

int
main(int argc, char **argv)
{
    yp_out_of_memory_handler = out_of_memory;
    if (argc < 2) {
        overview(stderr);
        return YP_EXIT_USAGE;
    }
    if (is_option(argv[1], "-h", "--help")) return run(&help_command, 1, argv);
    if (is_option(argv[1], "-v", "--version")) {
        puts("yarv-prof " PACKAGE_VERSION);
        yp_finish_results(&(struct yp_request){0});
        return YP_EXIT_OK;
    }
    /* The gem's command line has options and no command. */
    if (argv[1][0] == '-') return run(&yp_load_command, argc, argv);
    return run(find_command(argv[1]), argc - 1, argv + 1);
}
