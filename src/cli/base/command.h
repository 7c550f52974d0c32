/* A command is a `const struct yp_command` in a file of its own, and a row in main.c. */
#ifndef YP_CLI_BASE_COMMAND_H
#define YP_CLI_BASE_COMMAND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum yp_exit_status { YP_EXIT_OK, YP_EXIT_FAILURE, YP_EXIT_USAGE };

struct yp_option {
    const char *name; /* without dashes; NULL ends a list */
    char letter;      /* or 0 */
    /* What help calls its value, or NULL if it takes none. One like "[=wait]" is optional. */
    const char *value;
    const char *help;
    /* Stores `text`. If it is bad, returns what was expected, such as "a whole number". */
    const char *(*set)(const struct yp_option *option, const char *text);
    void *target;
};

/* The usual setters, with the type of their target. */
const char *yp_set_flag(const struct yp_option *option, const char *text);     /* bool */
const char *yp_set_text(const struct yp_option *option, const char *text);     /* const char * */
const char *yp_set_count(const struct yp_option *option, const char *text);    /* uint64_t */
const char *yp_set_pid(const struct yp_option *option, const char *text);      /* uint64_t */
const char *yp_set_percent(const struct yp_option *option, const char *text);  /* double */
const char *yp_set_duration(const struct yp_option *option, const char *text); /* uint64_t, ns */
/* As yp_set_text, for one of the words in a `value` such as "wall|cpu". */
const char *yp_set_choice(const struct yp_option *option, const char *text);

/* Such a `value`, made from a table. */
struct yp_choices {
    char text[256];
};
void yp_add_choice(struct yp_choices *choices, const char *word);

/* The groups of options that commands share. cli/reading/request.h has their values. */
enum yp_option_group {
    YP_OPTIONS_FORMAT = 1,     /* --csv --json */
    YP_OPTIONS_ROWS = 2,       /* --sort --limit */
    YP_OPTIONS_CLOCK = 4,      /* --clock --uncorrected */
    YP_OPTIONS_PID = 8,        /* --pid */
    YP_OPTIONS_SPAN = 16,      /* --thread --from --to --mark --during */
    YP_OPTIONS_PATTERNS = 32,  /* --include --exclude */
    YP_OPTIONS_PRUNING = 64,   /* --idle --depth --min-percent --max-paths */
    YP_OPTIONS_OUTPUT = 128,   /* -o FILE */
    YP_OPTIONS_SOURCE = 256,   /* --root */
    YP_OPTIONS_RECORDER = 512, /* -o FILE and the recorder's settings */
    YP_OPTIONS_FRAMES = YP_OPTIONS_PATTERNS | YP_OPTIONS_PRUNING,
    YP_OPTIONS_TABLE = YP_OPTIONS_FORMAT | YP_OPTIONS_ROWS | YP_OPTIONS_CLOCK,
    YP_OPTIONS_FILTERS = YP_OPTIONS_PID | YP_OPTIONS_SPAN | YP_OPTIONS_FRAMES,
};

struct yp_request;

struct yp_command {
    const char *name;
    const char *summary;     /* one line, without a capital or a full stop */
    const char *usage;       /* what follows the name, if not "[OPTIONS] [FILE...]" */
    const char *description; /* optional lines for its help */
    const char *examples;    /* lines, each ending in a newline */
    const struct yp_option *options;
    const struct yp_option *(*make_options)(void); /* in place of a fixed list */
    unsigned groups;
    bool stops_at_operand; /* what follows the first operand is another program's */
    bool unparsed;         /* every argument is an operand, --help included */
    /* Takes the operands, which end in NULL, and returns the exit status. */
    int (*run)(struct yp_request *request, int count, char **operands);
};

/* Parses the arguments after argv[0] and runs the command, or prints its help. `shared` lists the
 * options of its groups, which fill in `request`. */
int yp_command_run(const struct yp_command *command, const struct yp_option *shared,
                   struct yp_request *request, int argc, char **argv);

#endif
