#include "unwinder/names.h"

#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "unwinder/need.h"

/* The C++ library's, which has no header for C. */
char *demangle(const char *name, char *buffer, size_t *size, int *status) __asm__("__cxa_demangle");

enum { LONGEST_NAME = 1024, RUST_HASH = sizeof "::h0123456789abcdef" - 1 };

/* By its text, so a library that is loaded again keeps its ids. */
struct function_name {
    uint32_t id;
    size_t size;
    char text[]; /* the function and its library, as two C strings */
};

static int
by_text(const void *a, const void *b)
{
    const struct function_name *left = a, *right = b;
    if (left->size != right->size) return left->size < right->size ? -1 : 1;
    return memcmp(left->text, right->text, left->size);
}

/* A compiler's copies and pieces of a function are that function. */
static void
cut_suffixes(char *name)
{
    static const char *const suffixes[] = {"@",      ".cold",  ".constprop.", ".isra.",
                                           ".llvm.", ".part.", ".localalias", ".lto_priv."};
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++) {
        char *found = strstr(name, suffixes[i]);
        if (found && found > name) *found = '\0';
    }
}

static void
spell(char name[LONGEST_NAME], const struct yp_native_frame *frame)
{
    const struct yp_native_function *function = frame->function;
    if (!function || !function->symbol) {
        snprintf(name, LONGEST_NAME, "%s+0x%" PRIx64, frame->library->name,
                 (function ? function->code.start : frame->address) - frame->library->bias);
        return;
    }
    snprintf(name, LONGEST_NAME, "%s", function->symbol);
    cut_suffixes(name);
    char *plain = strncmp(name, "_Z", 2) == 0 ? demangle(name, NULL, NULL, NULL) : NULL;
    if (!plain) return;
    size_t length = strlen(plain);
    char *hash = plain + (length > RUST_HASH ? length - RUST_HASH : length);
    if (strncmp(hash, "::h", 3) == 0 && !hash[3 + strspn(hash + 3, "0123456789abcdef")])
        *hash = '\0';
    snprintf(name, LONGEST_NAME, "%s", plain);
    free(plain);
}

/* 0 if there is no room. `used` counts the capture's bytes. */
static uint32_t
id_of(struct yp_exchange *exchange, struct yp_capture *capture, size_t *used,
      const struct yp_native_frame *frame)
{
    static void *known;
    char function[LONGEST_NAME];
    spell(function, frame);
    size_t size = strlen(function) + strlen(frame->library->name) + 2;
    if (size > sizeof capture->bytes - *used || exchange->last_function == YP_MAX_ID) return 0;

    struct function_name *name = yp_need(malloc(sizeof *name + size));
    name->size = size;
    stpcpy(stpcpy(name->text, function) + 1, frame->library->name);
    const struct function_name *found =
        *(struct function_name **)yp_need(tsearch(name, &known, by_text));
    if (found != name) {
        free(name);
        return found->id;
    }
    memcpy(capture->bytes + *used, name->text, size);
    *used += size;
    return name->id = ++exchange->last_function;
}

uint32_t
yp_name_frames(struct yp_exchange *exchange, struct yp_capture *capture,
               const struct yp_native_frame *frames, uint32_t count)
{
    size_t used = 0;
    uint32_t named = 0;
    capture->first_new = exchange->last_function + 1;
    for (; named < count; named++) {
        struct yp_native_function *function = frames[named].function;
        uint32_t id = function ? function->id : 0;
        if (!id) id = id_of(exchange, capture, &used, &frames[named]);
        if (!id) break;
        if (function) function->id = id;
        capture->functions[named] = id;
    }
    capture->end_new = exchange->last_function + 1;
    return named;
}
