#include "analysis/source.h"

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

struct yp_source
yp_source_read(const struct yp_code *code, struct yp_arena *arena)
{
    struct yp_source source = {.state = *code->real_path ? YP_SOURCE_GONE : YP_SOURCE_NONE};
    struct stat status;

    /* Opening a pipe or a device could block, or never end. */
    if (stat(code->real_path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size > LARGEST_SOURCE)
        return source;

    FILE *file = fopen(code->real_path, "re");
    if (!file) return source;

    uint64_t mtime_ns =
        (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec;
    bool same = (uint64_t)status.st_size == code->source_size && mtime_ns == code->source_mtime_ns;
    char *line = NULL;
    size_t room = 0;

    source.state = same ? YP_SOURCE_SAME : YP_SOURCE_CHANGED;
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
