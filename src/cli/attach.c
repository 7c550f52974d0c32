#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "cli/recorder_options.h"
#include "output/escape.h"
#include "recorder/control.h"
#include "recorder/paths.h"
#include "recorder/target.h"

struct packet {
    char bytes[YP_CONTROL_PACKET];
    size_t size;
};

static void
add_word(struct packet *packet, const char *name, const char *value)
{
    size_t room = sizeof packet->bytes - packet->size;
    int length = snprintf(packet->bytes + packet->size, room, "%s%s%s", name, value ? "=" : "",
                          value ? value : "");
    if ((size_t)length >= room) yp_fail_usage("the options are too long");
    packet->size += (size_t)length + 1;
}

/* Returns the path of -o, or an empty one. */
static struct yp_target
find_output(const char *action)
{
    bool writes = strcmp(action, "start") == 0 || strcmp(action, "snapshot") == 0;
    if (!writes && strcmp(action, "stop") != 0 && strcmp(action, "status") != 0)
        yp_fail_usage("\"%s\" is not start, stop, snapshot or status", action);

    /* Relative to this process's directory, which the other one doesn't share. */
    struct yp_target target = {.path = ""};
    struct yp_problem problem;
    const char *output = yp_recorder_flags.output;
    if (output && !writes) yp_fail_usage("--output goes with start or snapshot");
    if (output && !yp_target_init(&target, output, &problem)) yp_fail("%s", problem.text);
    return target;
}

static void
compose(struct packet *packet, const char *action, const char *path)
{
    bool starts = strcmp(action, "start") == 0;
    add_word(packet, action, NULL);
    add_word(packet, path, NULL);
    for (size_t i = 0; i < YP_SETTING_COUNT; i++) {
        if (!yp_recorder_flags.given[i]) continue;
        if (!starts) yp_fail_usage("--%s goes with start", yp_setting_table[i].flag);
        add_word(packet, yp_setting_table[i].name, yp_recorder_flags.given[i]);
    }
}

static pid_t
parse_pid(const char *text)
{
    uint64_t pid = 0;
    const char *expected = yp_set_pid(&(struct yp_option){.target = &pid}, text);
    if (expected) yp_fail_usage("\"%s\" is not %s", text, expected);
    return (pid_t)pid;
}

static int
attach(int count, char **operands)
{
    if (count < 2) yp_fail_usage("give a process id, and start, stop, snapshot or status");
    const char *action = operands[--count];
    struct yp_target output = find_output(action);
    /* Each snapshot stands alone, and would replace the one before. */
    bool file_each = count > 1 && *output.path && strcmp(action, "snapshot") == 0;
    for (int i = 0; i < count; i++) parse_pid(operands[i]);

    int status = YP_EXIT_OK;
    for (int i = 0; i < count; i++) {
        pid_t pid = parse_pid(operands[i]);
        struct yp_path own = yp_path_tagged(output.path, "", pid);
        struct packet packet = {.size = 0};
        compose(&packet, action, file_each ? own.text : output.path);

        struct yp_problem reply;
        if (yp_control_send(pid, packet.bytes, packet.size, &reply)) {
            yp_put_printable(stdout, reply.text);
            putchar('\n');
        } else {
            yp_note("%s", reply.text);
            status = YP_EXIT_FAILURE;
        }
    }
    return status;
}

const struct yp_command yp_attach_command = {
    .name = "attach",
    .summary = "start, stop or snapshot the recording of a running process",
    .usage = "PID... start|stop|snapshot|status [OPTIONS]",
    .description =
        "The process must have been started with YARV_PROF_CONTROL=1, by the same user.\n"
        "stop and snapshot print the file's path. Forked workers that record at the same\n"
        "time write one run. Snapshots of several processes go to NAME-PID.dat for -o NAME.dat.\n",
    .examples = "yarv-prof attach 4242 start --mode sample -o server.dat\n"
                "yarv-prof report \"$(yarv-prof attach 4242 snapshot)\"\n"
                "yarv-prof attach $(pgrep -f 'puma: cluster worker') stop\n",
    .make_options = yp_recorder_options,
    .run = attach,
};
