#include "mri/control/preamble.h"

#include <unistd.h>

#include "mri/jit/compiler.h"
#include "mri/session/code.h"
#include "mri/vm/jit_map.h"
#include "mri/vm/text.h"
#include "recorder/os/clock.h"
#include "recorder/ring/project.h"

static bool
is_bundler(VALUE program)
{
    const char *path = RB_TYPE_P(program, T_STRING) ? RSTRING_PTR(program) : "";
    const char *slash = strrchr(path, '/');
    return strcmp(slash ? slash + 1 : path, "bundle") == 0;
}

/* `bundle exec` loads a Ruby command into its own process, and sets $0 to it. Before it has, the
 * command is its first argument that is no option. */
static VALUE
program_name(void)
{
    VALUE program = GET_VM()->orig_progname, arguments = rb_get_argv();
    if (!is_bundler(program)) return program;
    VALUE current = GET_VM()->progname;
    if (!is_bundler(current))
        return RB_TYPE_P(current, T_STRING) && !strchr(RSTRING_PTR(current), ' ') ? current
                                                                                  : program;
    bool executes = false;
    for (long i = 0; i < RARRAY_LEN(arguments); i++) {
        VALUE word = RARRAY_AREF(arguments, i);
        if (!RB_TYPE_P(word, T_STRING) || *RSTRING_PTR(word) == '-') continue;
        /* One word with spaces is a whole command line, whose arguments could be secrets. */
        if (executes) return strchr(RSTRING_PTR(word), ' ') ? program : word;
        if (strcmp(RSTRING_PTR(word), "exec") != 0) break;
        executes = true;
    }
    return program;
}

static void
write_process(const struct yp_session *session)
{
    const struct yp_settings *settings = &session->settings;
    struct yp_channel *channel = session->channel;
    VALUE program = GET_VM()->orig_progname;

    struct yp_records *record = yp_record_begin(channel, YP_RECORD_PROCESS);
    yp_record_uint(record, (uint64_t)getppid());
    yp_record_uint(record, channel->origin_ns);
    yp_record_uint(record, yp_clock_read(CLOCK_REALTIME) - (yp_clock_ns() - channel->origin_ns));
    yp_record_uint(record, settings->mode);
    yp_record_uint(record,
                   (settings->cpu_clock ? YP_PROCESS_CPU_CLOCK : 0) |
                       (settings->allocations ? YP_PROCESS_ALLOCATIONS | YP_PROCESS_MALLOC : 0) |
                       (settings->memory ? YP_PROCESS_MEMORY : 0) |
                       (settings->keep_bytes ? YP_PROCESS_FLIGHT : 0) |
                       (settings->native ? YP_PROCESS_NATIVE : 0) |
                       (settings->no_ticks ? YP_PROCESS_NO_TICKS : 0) |
                       (settings->misses || session->sampler ? YP_PROCESS_TALLIES : 0));
    yp_record_uint(record, channel->tick_femtoseconds);
    yp_record_uint(record, session->sampler ? YP_SECOND / settings->rate : 0);
    yp_record_cstr(record, yp_clock_name(channel->counter));
    yp_record_cstr(record, ruby_description);
    yp_record_string(record, program_name());
    yp_record_end(record);
    yp_project_write_root(channel, RB_TYPE_P(program, T_STRING) ? RSTRING_PTR(program) : "");
}

void
yp_preamble_name_jit(struct yp_session *session)
{
    if (session->jit_named) return;
    const char *name = yp_jit_name();
    session->jit_named = *name;
    struct yp_records *record = yp_record_begin(session->channel, YP_RECORD_JIT_NAME);
    yp_record_cstr(record, name);
    yp_record_end(record);
}

void
yp_preamble_write(struct yp_session *session, const struct yp_costs *costs)
{
    write_process(session);
    yp_code_write_opcodes(session);
    yp_preamble_name_jit(session);

    yp_costs_write(costs, session->channel);

    /* A process that is killed at once still leaves a file that opens. */
    pthread_mutex_lock(&session->channel->lock);
    yp_channel_wake(session->channel);
    pthread_mutex_unlock(&session->channel->lock);
}

void
yp_on_jit_compiling(bool begins)
{
    yp_jit_compiling_for = begins ? GET_EC() : NULL;
    if (!yp_session) return;
    if (begins) yp_preamble_name_jit(yp_session);
    yp_compiler_watch(begins);
}
