#include "output/text/escape.h"

#include "support/memory.h"

#include <locale.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

/* Output is UTF-8 whatever the user's locale, so characters are read in this one. */
static locale_t utf8;

__attribute__((constructor)) static void
load_utf8(void)
{
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

struct character {
    size_t size;
    int32_t code; /* -1 for an invalid byte */
    size_t width;
};

static struct character
decode(const char *text)
{
    if ((unsigned char)*text < 0x80) return (struct character){1, (unsigned char)*text, 1};

    locale_t saved = uselocale(utf8);
    wchar_t code = 0;
    size_t size = mbrtowc(&code, text, strnlen(text, 4), &(mbstate_t){0});
    int width = wcwidth(code);
    uselocale(saved);
    if (size > 4 || code > 0x10ffff) return (struct character){1, -1, 1};
    return (struct character){size, code, width < 0 ? 1 : (size_t)width};
}

/* C1 controls, line separators, changes of direction, and what XML forbids. */
static bool
is_disruptive(wchar_t code)
{
    return (code >= 0x80 && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0xfffe || code == 0xffff;
}

char *
yp_printable(const char *text)
{
    static const char controls[] = "\n\r\t\033";
    char *printable = yp_alloc(strlen(text) + 1, sizeof "\\xFF");
    char *end = printable;

    while (*text) {
        struct character character = decode(text);
        const char *control = character.code < ' ' ? strchr(controls, *text) : NULL;

        if (control)
            end += sprintf(end, "\\%c", "nrte"[control - controls]);
        else if (character.code < ' ' || character.code == 0x7f)
            end += sprintf(end, "\\x%02X", (unsigned char)*text);
        else if (is_disruptive(character.code))
            end += sprintf(end, "\\u%04X", (unsigned)character.code);
        else
            end = mempcpy(end, text, character.size);
        text += character.size;
    }
    return printable;
}

void
yp_put_printable(FILE *out, const char *text)
{
    char *printable = yp_printable(text);

    fputs(printable, out);
    free(printable);
}

void
yp_put_csv(FILE *out, const char *text)
{
    char *printable = yp_printable(text);
    char first = printable[strspn(printable, " ")];
    bool quoted = strpbrk(printable, "\",;") != NULL;

    if (quoted) fputc('"', out);
    if (first && strchr("=+-@", first)) fputc('\'', out);
    for (const char *c = printable; *c; c++) {
        if (*c == '"') fputc_unlocked('"', out);
        fputc_unlocked(*c, out);
    }
    if (quoted) fputc('"', out);
    free(printable);
}

void
yp_put_json(FILE *out, const char *text)
{
    char *printable = yp_printable(text);

    fputc('"', out);
    for (const char *c = printable; *c; c++) {
        if (*c == '"' || *c == '\\') fputc_unlocked('\\', out);
        if (*c == '<')
            fputs("\\u003c", out);
        else
            fputc_unlocked(*c, out);
    }
    fputc('"', out);
    free(printable);
}

size_t
yp_text_width(const char *printable)
{
    size_t width = 0;

    while (*printable) {
        struct character character = decode(printable);

        width += character.width;
        printable += character.size;
    }
    return width;
}

/* Returns what follows the characters that fit in `width`. */
static char *
skip_width(char *text, size_t width)
{
    while (*text) {
        struct character character = decode(text);

        if (character.width > width) break;
        width -= character.width;
        text += character.size;
    }
    return text;
}

void
yp_elide(char *printable, size_t width, size_t head)
{
    static const char ellipsis[] = "...";
    const size_t dots = sizeof ellipsis - 1;
    size_t full = yp_text_width(printable);

    if (full <= width || width < dots) return;

    char *cut = skip_width(printable, head < width - dots ? head : width - dots);
    char *tail = skip_width(cut, full - width + dots);
    if (yp_text_width(cut) - yp_text_width(tail) < full - width + dots) tail += decode(tail).size;
    memmove(cut + dots, tail, strlen(tail) + 1);
    memcpy(cut, ellipsis, dots);
}

void
yp_shorten(char *printable, size_t width)
{
    yp_elide(printable, width, width / 5);
}

const char *
yp_shell_word(struct yp_arena *arena, const char *text)
{
    static const char plain[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+.,:/@%";
    if (*text && !text[strspn(text, plain)]) return text;

    char *word = yp_arena_alloc(arena, strlen("'\\''") * strlen(text) + sizeof "''");
    char *end = stpcpy(word, "'");
    for (; *text; text++) end = stpcpy(end, *text == '\'' ? "'\\''" : (char[]){*text, 0});
    stpcpy(end, "'");
    return word;
}
