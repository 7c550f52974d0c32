#include "analysis/source.h"

#include "format/source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_SOURCE = 64 << 20, TAB_WIDTH = 8 };

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const char *
clean_line(const char *line, struct yp_arena *arena)
{
    size_t length = strcspn(line, "\n");
    size_t tabs = 0;
    size_t end = 0;

    if (length > 0 && line[length - 1] == '\r') length--;
    for (size_t i = 0; i < length; i++) tabs += line[i] == '\t';

    char *clean = yp_arena_alloc(arena, length + tabs * TAB_WIDTH + 1);
    for (size_t i = 0; i < length; i++) {
        clean[end++] = (char)(line[i] == '\t' ? ' ' : line[i]);
        while (line[i] == '\t' && end % TAB_WIDTH) clean[end++] = ' ';
    }
    return clean;
}

const char *
yp_path_in_root(const char *path, const char *root)
{
    size_t length = strlen(root);

    return length && strncmp(path, root, length) == 0 && path[length] == '/' ? path + length + 1
                                                                             : NULL;
}

static enum yp_source_state
state_of(const char *path, const struct yp_code *code)
{
    struct stat status;

    /* Opening a pipe or a device could block, or never end. */
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > LARGEST_SOURCE)
        return YP_SOURCE_GONE;
    if ((uint64_t)status.st_size != code->source_size) return YP_SOURCE_CHANGED;

    uint64_t mtime_ns =
        (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
    bool same = code->source_checksum ? yp_source_checksum(path, &status) == code->source_checksum
                                      : mtime_ns == code->source_mtime_ns;
    return same ? YP_SOURCE_SAME : YP_SOURCE_CHANGED;
}

struct search {
    const struct yp_code *code;
    const char *in_root; /* the end of its real path that is inside the project, or NULL */
    struct yp_arena *arena;
    const char *found; /* the best so far */
    enum yp_source_state state;
};

/* A file that differs could be any other of that name, unless it is in the expected place. */
static void
consider(struct search *search, const char *path, bool expected)
{
    enum yp_source_state state = state_of(path, search->code);

    if (state >= search->state || (state == YP_SOURCE_CHANGED && !expected)) return;
    search->found = yp_arena_sprintf(search->arena, "%s", path);
    search->state = state;
}

/* Tries each end of the recorded path under a directory, the longest first. */
static void
look_under(struct search *search, const char *directory, bool given)
{
    for (const char *end = strchr(search->code->real_path, '/');
         end && search->state != YP_SOURCE_SAME; end = strchr(end + 1, '/')) {
        char *path = yp_sprintf("%s%s", directory, end);

        consider(search, path, search->in_root ? end + 1 == search->in_root : given);
        free(path);
    }
}

/* Looks under a path and each directory above it. */
static void
look_around(struct search *search, const char *start)
{
    char *path = search->state == YP_SOURCE_SAME ? NULL : realpath(start, NULL);

    for (char *end = path ? strchr(path, '\0') : NULL; end && end > path;
         end = strrchr(path, '/')) {
        *end = '\0';
        look_under(search, path, false);
    }
    free(path);
}

struct yp_source
yp_source_read(const struct yp_info *info, const struct yp_code *code, const char *root,
               struct yp_arena *arena)
{
    if (!*code->real_path) return (struct yp_source){.state = YP_SOURCE_NONE};

    struct search search = {code, yp_path_in_root(code->real_path, info->root), arena, NULL,
                            YP_SOURCE_GONE};
    if (root) look_under(&search, root, true);
    consider(&search, code->real_path, true);
    look_around(&search, ".");
    look_around(&search, info->overall.file);

    FILE *file = search.found ? fopen(search.found, "re") : NULL;
    if (!file) return (struct yp_source){.state = YP_SOURCE_GONE};

    struct yp_source source = {.state = search.state};
    char *line = NULL;
    size_t room = 0;
    while (getline(&line, &room, file) > 0) {
        size_t mark = strlen(BYTE_ORDER_MARK);
        const char *text =
            !source.count && strncmp(line, BYTE_ORDER_MARK, mark) == 0 ? line + mark : line;

        *YP_APPEND(source.lines, source.count) = clean_line(text, arena);
    }
    free(line);
    fclose(file);
    return source;
}
