/* The setters that turn an option's text into its value. */
#include "cli/command.h"

#include "analysis/memory.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

const char *
yp_set_flag(const struct yp_option *option, const char *text)
{
    (void)text;
    *(bool *)option->target = true;
    return NULL;
}

const char *
yp_set_text(const struct yp_option *option, const char *text)
{
    *(const char **)option->target = text;
    return NULL;
}

const char *
yp_set_count(const struct yp_option *option, const char *text)
{
    char *end;

    errno = 0;
    *(uint64_t *)option->target = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && !errno ? NULL : "a whole number";
}

/* Returns what follows a number with no sign, or NULL if there is no such number. */
static const char *
parse_decimal(const char *text, double *number)
{
    char *end;

    *number = strtod(text, &end);
    return end > text && end == text + strspn(text, "0123456789.") ? end : NULL;
}

const char *
yp_set_percent(const struct yp_option *option, const char *text)
{
    const char *unit = parse_decimal(text, option->target);

    return unit && (!*unit || strcmp(unit, "%") == 0) ? NULL : "a percentage, such as 0.5";
}

const char *
yp_set_duration(const struct yp_option *option, const char *text)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"ns", 1}, {"us", 1e3}, {"ms", 1e6},   {"s", 1e9},
                 {"", 1e9}, {"m", 60e9}, {"min", 60e9}, {"h", 3600e9}};
    double number;
    const char *unit = parse_decimal(text, &number);

    for (size_t i = 0; unit && i < YP_LENGTH(units); i++) {
        if (strcmp(unit, units[i].name) != 0 || number * units[i].ns >= 0x1p63) continue;
        *(uint64_t *)option->target = (uint64_t)(number * units[i].ns);
        return NULL;
    }
    return "a time, such as 1.5s or 200ms";
}

const char *
yp_set_choice(const struct yp_option *option, const char *text)
{
    const char *word = option->value;

    for (int index = 0; *word; index++) {
        size_t length = strcspn(word, "|");

        if (strlen(text) == length && memcmp(word, text, length) == 0) {
            *(int *)option->target = index;
            return NULL;
        }
        word += length + (word[length] != '\0');
    }
    return option->value;
}
