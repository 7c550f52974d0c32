#include "cli/reading/gnuplot.h"

#include "cli/base/files.h"
#include "support/cores.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Keeps the times of the wanted instruction, or else of the heaviest. */
static void
choose_distribution(struct yp_graph_data *data, const char *wanted)
{
    for (size_t i = 0; data->instructions.distribution && i < data->instructions.count; i++) {
        const struct yp_instruction_row *row = &data->instructions.rows[i];

        if (wanted && strcmp(row->name, wanted) != 0) continue;
        data->timed = row;
        return;
    }
    if (wanted)
        yp_fail("no instruction named %s ran; `yarv-prof report` lists those that did", wanted);
}

static void
read_collections(struct yp_request *request, struct yp_drawing *drawing, struct yp_run *run)
{
    const struct yp_info *info = yp_run_info(run);

    yp_check(request,
             yp_gc_log_read(run, &request->query.selection, true, &drawing->log, &request->error));
    drawing->data.gc = yp_gc_log_busiest(&drawing->log);
    yp_check(request, yp_heap_log_read(run, &request->query.selection, &drawing->data.gc,
                                       &drawing->data.heap, &request->error));
    if (info->process_count > 1 && drawing->log.collection_count > 0)
        drawing->note = yp_sprintf("The GC graphs show process %u, which has the most GC time of "
                                   "the %zu; --pid picks another",
                                   drawing->data.gc.collections->process->pid, info->process_count);
}

void
yp_drawing_read(struct yp_request *request, struct yp_drawing *drawing, struct yp_run *run,
                const char *instruction)
{
    enum yp_mode mode = yp_run_info(run)->overall.mode;
    struct yp_graph_data *data = &drawing->data;
    struct yp_histogram *histograms = yp_alloc(yp_run_info(run)->opcode_count, sizeof *histograms);

    *drawing = (struct yp_drawing){.histograms = histograms};
    if (instruction) yp_require_mode(run, YP_TIMES_INSTRUCTIONS, "an instruction's distribution");
    if (yp_mode_has(mode, YP_HAS_CLOCK)) read_collections(request, drawing, run);
    /* A line's total needs a node for each line that makes a call. */
    request->query.by_name = !request->query.positions;
    request->query.exact_paths = true;
    request->query.distributions = true;
    data->profile = drawing->profile = yp_read_profile(request, run);
    request->query.distributions = false; /* a view may read the run again */
    if (yp_has_instructions(mode))
        yp_check(request, yp_opcode_table_of(run, &request->query, data->profile,
                                             &data->instructions, histograms, &request->error));
    choose_distribution(data, instruction);
}

void
yp_drawing_free(struct yp_drawing *drawing)
{
    free(drawing->data.instructions.rows);
    yp_profile_free(drawing->profile);
    yp_gc_log_free(&drawing->log);
    free(drawing->data.heap.points);
    free(drawing->histograms);
    free(drawing->note);
}

char *
yp_graph_path(const char *directory, const char *name, const char *extension)
{
    return yp_sprintf("%s/%s.%s", directory, name, extension);
}

void
yp_graph_write_table(const struct yp_graph *graph, const struct yp_graph_data *data,
                     const char *directory)
{
    char *path = yp_graph_path(directory, graph->table, "txt");
    FILE *out = yp_private_file_open(path);

    graph->write(out, data);
    if (fclose(out) != 0) yp_fail("cannot write %s: %s", path, strerror(errno));
    free(path);
}

/* Returns an errno, or 0. */
static int
start_in(const char *directory, char *const *arguments, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    /* posix_spawn can change directory only from glibc 2.29. */
    int here = open(".", O_PATH | O_CLOEXEC);

    if (chdir(directory) != 0) yp_fail("cannot enter %s: %s", directory, strerror(errno));
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);

    int failure = posix_spawnp(pid, arguments[0], &actions, NULL, arguments, environ);

    posix_spawn_file_actions_destroy(&actions);
    if (here >= 0 && fchdir(here) != 0) yp_fail("cannot leave %s: %s", directory, strerror(errno));
    if (here >= 0) close(here);
    return failure;
}

struct job {
    char *script, *picture;
    bool made; /* the picture's file is new */
    pid_t pid;
    int failure;
};

static struct job
start(struct yp_graph_order order, const char *scripts, const char *directory)
{
    struct job job = {.script = yp_graph_path(scripts, order.graph->name, "gp"),
                      .picture = yp_graph_path(directory, order.graph->name, order.format)};
    char *setting = yp_sprintf("format = '%s'", order.format);
    /* -d leaves out ~/.gnuplot, which could change the terminal or the separator. */
    char *arguments[] = {"gnuplot", "-d", "-e", setting, job.script, NULL};

    job.made = yp_private_file_prepare(job.picture);
    job.failure = start_in(directory, arguments, &job.pid);
    free(setting);
    return job;
}

static bool
finish(struct job job, struct yp_error *error)
{
    int status = 0;
    int failure = job.failure ? job.failure : waitpid(job.pid, &status, 0) < 0 ? errno : 0;

    if (failure)
        yp_error_set(error,
                     "cannot run gnuplot: %s; install it (on Debian: apt install gnuplot-nox), and "
                     "put it on the PATH",
                     strerror(failure));
    else if (status != 0)
        yp_error_set(error, "gnuplot failed on %s; it must be version 5.4 or newer, with cairo",
                     job.script);
    if (job.made && (failure || status != 0)) unlink(job.picture);
    free(job.picture);
    free(job.script);
    return !failure && status == 0;
}

size_t
yp_graphs_draw(const struct yp_graph_order *orders, size_t count, const char *scripts,
               const char *directory, struct yp_error *error)
{
    struct job *jobs = yp_alloc(count, sizeof *jobs);
    size_t cores = yp_core_count(), started = 0, drawn = 0;

    for (; drawn < count; drawn++) {
        for (; started < count && started - drawn < cores; started++)
            jobs[started] = start(orders[started], scripts, directory);
        if (!finish(jobs[drawn], error)) break;
    }
    for (size_t i = drawn + 1; i < started; i++) finish(jobs[i], &(struct yp_error){0});
    free(jobs);
    return drawn;
}
