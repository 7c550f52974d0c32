#include "recorder/options/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "recorder/options/quantity.h"
#include "recorder/os/clock.h"

#define KIB UINT64_C(1024)
#define MIB (KIB * KIB)

const struct yp_settings yp_default_settings = {
    .integrations = true, .holders = true, .misses = true, .bufsize = 8 * MIB, .rate = 1000};

static struct yp_mode_list mode_help, mode_names;
static char allocations_help[sizeof mode_names + 32];

__attribute__((constructor)) static void
describe_modes(void)
{
    mode_help = yp_modes_help();
    mode_names = yp_modes_with(0, " or ");
    snprintf(allocations_help, sizeof allocations_help, "record each object, in %s modes",
             yp_modes_with(YP_SEES_ALLOCATIONS, " and ").text);
}

static int
choice(const char *text, const char *const *names)
{
    for (int i = 0; names[i]; i++) {
        if (strcmp(text, names[i]) == 0) return i;
    }
    return -1;
}

/* `names` alternate between false and true. */
static bool
either(const char *text, const char *const *names, bool *out)
{
    int index = choice(text, names);
    if (index >= 0) *out = index % 2;
    return index >= 0;
}

static bool
boolean(const char *text, bool *out)
{
    return either(text, (const char *const[]){"0", "1", "false", "true", "no", "yes", NULL}, out);
}

static bool
parse_mode(struct yp_settings *settings, const char *text)
{
    settings->mode_chosen = true;
    return yp_mode_named(text, &settings->mode);
}

static bool
parse_clock(struct yp_settings *settings, const char *text)
{
    return either(text, (const char *const[]){"wall", "cpu", NULL}, &settings->cpu_clock);
}

static bool
parse_timer(struct yp_settings *settings, const char *text)
{
    return either(text, (const char *const[]){"auto", "monotonic", NULL}, &settings->monotonic);
}

static bool
parse_allocations(struct yp_settings *settings, const char *text)
{
    return boolean(text, &settings->allocations);
}

static bool
parse_memory(struct yp_settings *settings, const char *text)
{
    return boolean(text, &settings->memory);
}

static bool
parse_holders(struct yp_settings *settings, const char *text)
{
    return boolean(text, &settings->holders);
}

static bool
parse_misses(struct yp_settings *settings, const char *text)
{
    return boolean(text, &settings->misses);
}

static bool
parse_stacks(struct yp_settings *settings, const char *text)
{
    return boolean(text, &settings->stacks);
}

static bool
parse_native(struct yp_settings *settings, const char *text)
{
    return boolean(text, &settings->native);
}

static bool
parse_bufsize(struct yp_settings *settings, const char *text)
{
    return yp_quantity_parse(text, YP_SIZE, 64 * KIB, 4096 * MIB, &settings->bufsize);
}

static bool
parse_max_size(struct yp_settings *settings, const char *text)
{
    return yp_quantity_parse(text, YP_SIZE, 16 * KIB, INT64_MAX, &settings->max_size);
}

static bool
parse_rate(struct yp_settings *settings, const char *text)
{
    return yp_quantity_parse(text, YP_RATE, 1, 20000, &settings->rate);
}

static bool
parse_keep_last(struct yp_settings *settings, const char *text)
{
    settings->keep_ns = 0;
    settings->keep_bytes = 128 * MIB;
    return yp_quantity_parse(text, YP_DURATION, YP_MILLISECOND, INT64_MAX / 2,
                             &settings->keep_ns) ||
           yp_quantity_parse(text, YP_SIZE, 64 * KIB, INT64_MAX, &settings->keep_bytes);
}

static bool
parse_save_slow(struct yp_settings *settings, const char *text)
{
    return yp_quantity_parse(text, YP_DURATION, YP_MILLISECOND, INT64_MAX / 4, &settings->slow_ns);
}

static bool
parse_integrations(struct yp_settings *settings, const char *text)
{
    return boolean(text, &settings->integrations);
}

static bool
parse_control(struct yp_settings *settings, const char *text)
{
    bool wait = strcmp(text, "wait") == 0;
    bool on = false;
    if (!wait && !boolean(text, &on)) return false;
    settings->control = wait ? YP_CONTROL_WAIT : on ? YP_CONTROL_ON : YP_CONTROL_OFF;
    return true;
}

const struct yp_setting yp_setting_table[YP_SETTING_COUNT] = {
    {"mode", "mode", "YARV_PROF_MODE", "MODE", mode_help.text, mode_names.text, parse_mode},
    {"clock", "clock", "YARV_PROF_CLOCK", "CLOCK", "what reports show by default: wall or cpu",
     "wall or cpu", parse_clock},
    {"allocations", "allocations", "YARV_PROF_ALLOCATIONS", "[=1]", allocations_help, "1 or 0",
     parse_allocations},
    {"memory", "memory", "YARV_PROF_MEMORY", "[=1]",
     "allocations, and what stays alive; in gc mode unless told", "1 or 0", parse_memory},
    {"holders", "holders", "YARV_PROF_HOLDERS", "1|0",
     "with --memory: find what holds the live objects (default 1)", "1 or 0", parse_holders},
    {"stacks", "stacks", "YARV_PROF_STACKS", "[=1]",
     "in count mode: record callers too, for --include and --mark", "1 or 0", parse_stacks},
    {"misses", "misses", "YARV_PROF_MISSES", "1|0",
     "in count mode: count inline cache misses (default 1)", "1 or 0", parse_misses},
    {"rate", "rate", "YARV_PROF_RATE", "N", "samples a second in sample mode (default 1000)",
     "a number from 1 to 20000", parse_rate},
    {"native", "native", "YARV_PROF_NATIVE", "[=1]",
     "in sample mode: record C functions too, under their Ruby frame", "1 or 0", parse_native},
    {"keep_last", "keep-last", "YARV_PROF_KEEP_LAST", "AMOUNT",
     "flight recorder: keep only the last 5s or 2min, or 20mb of data",
     "a duration such as 5s, 500ms or 2min, or a size from 64k up, such as 20mb", parse_keep_last},
    {"save_slow", "save-slow", "YARV_PROF_SAVE_SLOW", "TIME",
     "with --keep-last: save a snapshot after each slower request or job",
     "a duration such as 500ms or 2s", parse_save_slow},
    {"integrations", "integrations", "YARV_PROF_INTEGRATIONS", "1|0",
     "mark requests, jobs, tests and SQL (default 1)", "1 or 0", parse_integrations},
    {"max_size", "max-size", "YARV_PROF_MAX_SIZE", "SIZE",
     "stop recording at this size (default half the free space)",
     "a size from 16k up, such as 500m or 2g", parse_max_size},
    {"bufsize", "bufsize", "YARV_PROF_BUFSIZE", "SIZE", "size of the ring (default 8m)",
     "a size from 64k to 4g, such as 20m", parse_bufsize},
    {"timer", "timer", "YARV_PROF_TIMER", "TIMER", "auto, or monotonic to avoid the CPU's counter",
     "auto or monotonic", parse_timer},
    {"control", "control", "YARV_PROF_CONTROL", "[=wait]",
     "start idle, for `attach`; wait holds the program until then", "1, 0 or wait", parse_control},
};

bool
yp_settings_set(struct yp_settings *settings, const char *name, const char *value,
                struct yp_error *error)
{
    for (size_t i = 0; i < YP_SETTING_COUNT; i++) {
        const struct yp_setting *setting = &yp_setting_table[i];
        const char *const spellings[] = {setting->name, setting->flag, setting->variable, NULL};
        if (choice(name, spellings) < 0) continue;
        if (setting->parse(settings, value)) return true;
        yp_error_set(error, "%s is \"%s\", but must be %s", name, value, setting->expected);
        yp_hide_control_characters(error->message);
        return false;
    }
    return yp_error_set(error, "there is no option \"%s\"", name);
}

bool
yp_settings_assign(struct yp_settings *settings, char *assignment, struct yp_error *error)
{
    char *value = strchr(assignment, '=');
    if (!value) return yp_error_set(error, "\"%s\" is not of the form name=value", assignment);
    *value++ = '\0';
    return yp_settings_set(settings, assignment, value, error);
}

bool
yp_settings_read_environment(struct yp_settings *settings, struct yp_error *error)
{
    for (size_t i = 0; i < YP_SETTING_COUNT; i++) {
        const char *name = yp_setting_table[i].variable;
        const char *value = secure_getenv(name);
        if (value && *value && !yp_settings_set(settings, name, value, error)) return false;
    }
    return true;
}

bool
yp_settings_check(const struct yp_settings *settings, struct yp_error *error)
{
    const char *mode = yp_modes[settings->mode].name;
    if (settings->memory && !yp_mode_has(settings->mode, YP_HAS_CLOCK))
        return yp_error_set(error, "memory needs mode %s, not %s",
                            yp_modes_with(YP_HAS_CLOCK, " or ").text, mode);
    if (settings->allocations && !settings->memory &&
        !yp_mode_has(settings->mode, YP_SEES_ALLOCATIONS))
        return yp_error_set(error, "allocations needs mode %s, not %s",
                            yp_modes_with(YP_SEES_ALLOCATIONS, " or ").text, mode);
    if (settings->native && !yp_mode_has(settings->mode, YP_TAKES_SAMPLES))
        return yp_error_set(error, "native needs mode %s, not %s",
                            yp_modes_with(YP_TAKES_SAMPLES, " or ").text, mode);
    if (settings->keep_bytes && !yp_mode_has(settings->mode, YP_HAS_CLOCK))
        return yp_error_set(error, "keep_last needs a mode with a clock, not %s", mode);
    if (settings->slow_ns && !settings->keep_bytes)
        return yp_error_set(error, "save_slow needs a flight recorder: set keep_last too");
    if (settings->keep_ns && settings->slow_ns >= settings->keep_ns)
        return yp_error_set(error, "keep_last must be longer than save_slow");
    return true;
}

struct yp_settings
yp_settings_in_effect(const struct yp_settings *settings)
{
    struct yp_settings effective = *settings;
    /* In another mode, counting them would add to the times. */
    effective.misses &= settings->no_ticks || !yp_mode_has(settings->mode, YP_HAS_CLOCK);
    if (settings->stacks && !yp_mode_has(settings->mode, YP_HAS_CLOCK)) {
        effective.mode = YP_MODE_TRACE;
        effective.no_ticks = true;
    }
    if (settings->memory && !settings->mode_chosen) effective.mode = YP_MODE_GC;
    effective.allocations |= settings->memory;
    return effective;
}
