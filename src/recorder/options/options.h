/* The recorder's options. One table serves the environment, the command line and the Ruby API. */
#ifndef YP_RECORDER_OPTIONS_OPTIONS_H
#define YP_RECORDER_OPTIONS_OPTIONS_H

#include <stdint.h>

#include "format/modes.h"
#include "recorder/os/fork_safe.h"

enum yp_control { YP_CONTROL_OFF, YP_CONTROL_ON, YP_CONTROL_WAIT };

struct yp_settings {
    enum yp_mode mode;
    enum yp_control control;
    bool mode_chosen; /* by the user, since `attach` has another default */
    bool cpu_clock;
    bool monotonic;
    bool allocations;
    bool memory, holders;
    bool integrations;
    bool misses;
    bool stacks;
    bool native;
    bool no_ticks; /* no option: see yp_settings_in_effect */
    uint64_t bufsize;
    uint64_t max_size; /* 0: half of the free space */
    uint64_t rate;
    uint64_t keep_ns;    /* 0: no limit by age */
    uint64_t keep_bytes; /* 0: no flight recorder */
    uint64_t slow_ns;    /* 0: no request or job is saved for being slow */
};

struct yp_setting {
    const char *name;     /* max_size */
    const char *flag;     /* max-size */
    const char *variable; /* YARV_PROF_MAX_SIZE */
    const char *value;    /* for help; in brackets if the flag can stand alone, for 1 */
    const char *help;
    const char *expected;
    bool (*parse)(struct yp_settings *settings, const char *text);
};

enum { YP_SETTING_COUNT = 16 };
extern const struct yp_setting yp_setting_table[YP_SETTING_COUNT];
extern const struct yp_settings yp_default_settings;

/* Takes any of an option's three spellings as `name`. */
bool yp_settings_set(struct yp_settings *settings, const char *name, const char *value,
                     struct yp_error *error);
/* Takes "name=value", and changes that text. */
bool yp_settings_assign(struct yp_settings *settings, char *assignment, struct yp_error *error);
bool yp_settings_read_environment(struct yp_settings *settings, struct yp_error *error);
/* Refuses options that contradict each other. */
bool yp_settings_check(const struct yp_settings *settings, struct yp_error *error);
/* A count with stacks is recorded as a trace whose probes read no clock. `memory` implies
 * `allocations`, and gc mode unless another was chosen. */
struct yp_settings yp_settings_in_effect(const struct yp_settings *settings);

#endif
