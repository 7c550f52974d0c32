#include "unwinder/libraries.h"

#include <inttypes.h>
#include <string.h>

#include "unwinder/need.h"

enum { RESTING_BATCHES = 4 };

struct yp_libraries *
yp_libraries_new(struct yp_exchange *exchange)
{
    /* A separate file of symbols is taken only if its build id or checksum is right. */
    static const Dwfl_Callbacks callbacks = {.find_elf = yp_library_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo};
    struct yp_libraries *libraries = yp_need(calloc(1, sizeof *libraries));
    libraries->exchange = exchange;
    libraries->maps = yp_need(fdopen(exchange->maps, "r"));
    libraries->dwfl = yp_need(dwfl_begin(&callbacks));
    libraries->vacated.start = UINT64_MAX;
    return libraries;
}

void
yp_libraries_next_batch(struct yp_libraries *libraries)
{
    libraries->batch++;
}

/* A line is "START-END PERMISSIONS OFFSET DEVICE INODE PATH". A library's begin with offset 0. */
static struct yp_library *
read_maps(FILE *maps)
{
    struct yp_library *all = NULL;
    char *line = NULL;
    size_t room = 0;
    for (rewind(maps); getline(&line, &room, maps) > 0;) {
        uint64_t start = 0, end = 0, offset = 0, inode = 0;
        int path_at = 0;
        char access[5];
        line[strcspn(line, "\n")] = '\0';
        if (!strpbrk(line, "/[") ||
            sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n", &start, &end,
                   access, &offset, &inode, &path_at) != 5)
            continue;
        const char *path = line + path_at;
        if (*path != '/' && strcmp(path, YP_VDSO) != 0) continue;

        /* A small library's first page can be mapped twice, for two segments. */
        bool same = all && all->inode == inode && strcmp(all->path, path) == 0;
        if (same && (offset || start == all->range.end)) {
            all->range.end = end;
        } else if (!offset) {
            struct yp_library *library = yp_need(malloc(sizeof *library));
            *library = (struct yp_library){
                all, {start, end}, end, inode, .path = yp_need(strdup(path)), .fd = -1};
            all = library;
        } else {
            continue;
        }
        all->has_code |= access[2] == 'x';
    }
    free(line);
    return all;
}

/* Puts the one from the old list in its place, if that has it. */
static void
prefer_known(struct yp_library **place, struct yp_library **old)
{
    struct yp_library *listed = *place;
    while (*old && !yp_library_is_same(*old, listed)) old = &(*old)->next;
    struct yp_library *known = *old;
    if (!known) return;
    *old = known->next;
    *place = known;
    known->next = listed->next;
    known->first_end = listed->first_end;
    known->has_code = listed->has_code;
    free(known->path);
    known->path = listed->path;
    free(listed);
}

static void
vacate(struct yp_libraries *libraries, struct yp_library *gone)
{
    struct yp_address_range *vacated = &libraries->vacated;
    for (struct yp_library *next = NULL; gone; gone = next) {
        next = gone->next;
        if (gone->range.start < vacated->start) vacated->start = gone->range.start;
        if (gone->range.end > vacated->end) vacated->end = gone->range.end;
        yp_library_free(gone);
    }
}

/* libdw keeps what it has read of a module that is reported again under the same key. */
static void
report(struct yp_libraries *libraries, struct yp_library *library)
{
    if (!library->serial) {
        library->serial = ++libraries->serials;
        if (library->range.start < libraries->vacated.end &&
            library->range.end > libraries->vacated.start)
            library->trusted_from = libraries->exchange->claimed + 1;
    }
    char key[24];
    snprintf(key, sizeof key, "%" PRIu64, library->serial);
    library->module =
        yp_need(dwfl_report_module(libraries->dwfl, key, library->range.start, library->range.end));
    void **user = NULL;
    dwfl_module_info(library->module, &user, NULL, NULL, NULL, NULL, NULL, NULL);
    *user = library;
    library->seen_in_batch = libraries->batch;
}

bool
yp_libraries_update(struct yp_libraries *libraries)
{
    if (libraries->updated_in_batch == libraries->batch ||
        (!libraries->outdated && libraries->batch < libraries->resting_until_batch))
        return false;
    libraries->updated_in_batch = libraries->batch;
    libraries->outdated = false;

    struct yp_library *old = libraries->all;
    libraries->all = read_maps(libraries->maps);
    for (struct yp_library **at = &libraries->all; *at; at = &(*at)->next) prefer_known(at, &old);
    vacate(libraries, old);
    dwfl_report_begin(libraries->dwfl);
    for (struct yp_library *at = libraries->all; at; at = at->next) report(libraries, at);
    dwfl_report_end(libraries->dwfl, NULL, NULL);
    return true;
}

void
yp_libraries_rest(struct yp_libraries *libraries)
{
    libraries->resting_until_batch = libraries->batch + RESTING_BATCHES;
}

struct yp_library *
yp_library_at(struct yp_libraries *libraries, uint64_t address)
{
    Dwfl_Module *module = dwfl_addrmodule(libraries->dwfl, address);
    void **user = NULL;
    if (!module) return NULL;
    dwfl_module_info(module, &user, NULL, NULL, NULL, NULL, NULL, NULL);
    struct yp_library *library = *user;
    if (!library->has_code || !yp_range_holds(library->range, address)) return NULL;
    if (library->seen_in_batch != libraries->batch &&
        !yp_library_is_mapped(library, libraries->exchange->process)) {
        libraries->outdated = true;
        return NULL;
    }
    library->seen_in_batch = libraries->batch;
    if (!library->name) yp_library_read(library, libraries->exchange->vm_loop);
    return library;
}
