#include "unwinder/library.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/header.h"
#include "recorder/os/clock.h"
#include "unwinder/need.h"

/* A file's times lag by up to one of the kernel's ticks. */
enum { LONGEST_TICK_NS = 10 * YP_MILLISECOND };

/* The kernel adds this to a path. */
static const char deleted[] = " (deleted)";

/* Only the low half, since an overlay can put its layer's number in the rest. */
static bool
has_inode(const struct yp_library *library, const struct stat *file)
{
    return (uint32_t)file->st_ino == (uint32_t)library->inode;
}

/* Every process has the same one. libelf wants a copy that it may write to. */
static Elf *
copy_vdso(size_t size)
{
    static char *copy;
    if (!copy) copy = memcpy(yp_need(malloc(size)), (void *)getauxval(AT_SYSINFO_EHDR), size);
    return elf_memory(copy, size);
}

int
yp_library_find_elf(Dwfl_Module *module, void **user, const char *key, Dwarf_Addr start,
                    char **path, Elf **elf)
{
    (void)module, (void)key, (void)start;
    struct yp_library *library = *user;
    if (strcmp(library->path, YP_VDSO) == 0) {
        *elf = copy_vdso(library->range.end - library->range.start);
        return -1;
    }
    struct stat file;
    int fd = open(library->path, O_RDONLY | O_NONBLOCK);
    if (fd < 0) return -1;
    if (fstat(fd, &file) != 0 || !has_inode(library, &file)) return close(fd), -1;
    library->fd = fd;
    library->modified_ns = yp_timespec_ns(file.st_mtim);
    /* A time to come is from another machine's clock. */
    if (file.st_ctime <= time(NULL) + 1)
        library->written_ns = yp_timespec_ns(file.st_ctim) + LONGEST_TICK_NS;
    *path = strdup(library->path);
    return dup(fd);
}

void
yp_library_read(struct yp_library *library, uint64_t vm_loop)
{
    library->name = yp_need(strdup(basename(library->path)));
    char *remark = strstr(library->name, deleted);
    if (remark) *remark = '\0';

    size_t size = 0;
    Elf *elf = dwfl_module_getelf(library->module, &library->bias);
    const char *bytes = elf ? elf_rawfile(elf, &size) : NULL;
    if (!elf) library->bias = library->range.start;
    if (size >= YP_FINGERPRINTED) library->fingerprint = yp_checksum(bytes, YP_FINGERPRINTED, 0);
    library->functions = yp_functions_read(library->module, vm_loop);
}

void
yp_library_free(struct yp_library *library)
{
    if (library->fd >= 0) close(library->fd);
    free(library->path);
    free(library->name);
    free(library->functions.all);
    free(library);
}

static bool
has_been_rewritten(const struct yp_library *library)
{
    struct stat file;
    return library->fd >= 0 && fstat(library->fd, &file) == 0 &&
           yp_timespec_ns(file.st_mtim) != library->modified_ns;
}

/* It can have been deleted since, which only adds to its path. */
bool
yp_library_is_same(const struct yp_library *known, const struct yp_library *listed)
{
    return known->range.start == listed->range.start && known->range.end == listed->range.end &&
           known->inode == listed->inode &&
           strncmp(known->path, listed->path, strlen(known->path)) == 0 &&
           !has_been_rewritten(known);
}

static bool
is_another_file(const struct yp_library *library, int directory, const char *path)
{
    struct stat file;
    return fstatat(directory, path, &file, 0) == 0 && !has_inode(library, &file);
}

/* Far quicker than reading the whole list. The kernel refuses once a program has changed its user.
 */
bool
yp_library_is_mapped(const struct yp_library *library, int process)
{
    if (strcmp(library->path, YP_VDSO) == 0) return true;
    char link[64], path[PATH_MAX];
    snprintf(link, sizeof link, "map_files/%" PRIx64 "-%" PRIx64, library->range.start,
             library->first_end);
    ssize_t size = readlinkat(process, link, path, sizeof path);
    return size == (ssize_t)strlen(library->path) && memcmp(path, library->path, size) == 0 &&
           !is_another_file(library, AT_FDCWD, library->path) && !has_been_rewritten(library);
}

/* Libraries that differ only in their symbols have one build id. Another name can be a link. */
static bool
was_loaded_as(const struct yp_library *library, const char *loaded_as, int process)
{
    if (!*loaded_as || strcmp(basename(loaded_as), library->name) == 0 ||
        strstr(library->path, deleted))
        return true;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s", *loaded_as == '/' ? "" : "cwd/", loaded_as);
    return !is_another_file(library, process, path);
}

bool
yp_library_ran(const struct yp_library *library, const struct yp_capture *capture, int process)
{
    if (capture->unix_ns < library->written_ns) return false;
    if (!yp_range_holds(library->range, capture->pc) || !capture->fingerprint ||
        !library->fingerprint)
        return capture->number >= library->trusted_from;
    return capture->fingerprint == library->fingerprint &&
           was_loaded_as(library, capture->loaded_as, process);
}
