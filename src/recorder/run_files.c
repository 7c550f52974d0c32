/* The files that a run has left: their size, and moving them aside. */
#include "recorder/target.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/header.h"

enum state { ABSENT, FOREIGN, EMPTY, LIVE, FINISHED };

struct file {
    enum state state;
    uint64_t run, size;
};

static struct file
inspect(const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0) return (struct file){.state = ABSENT};
    struct file file = {.state = FOREIGN, .size = (uint64_t)status.st_size};
    int fd =
        S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC) : -1;
    if (fd < 0) return file;

    uint8_t bytes[YP_FILE_HEADER_SIZE];
    struct yp_file_header header = {0, 0, 0};
    bool recording = read(fd, bytes, sizeof bytes) == sizeof bytes &&
                     yp_file_header_get(bytes, &header) != YP_HEADER_FOREIGN;
    if (recording || file.size == 0) {
        bool locked = flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        file.state = locked ? LIVE : recording ? FINISHED : EMPTY;
        file.run = header.run;
    }
    close(fd);
    return file;
}

struct member {
    const char *path;
    const char *suffix; /* what follows the first file's name */
    struct file file;
};

/* Visits the files beside `first` that belong to `run`. */
static void
each_sibling(const char *first, uint64_t run, void (*visit)(const struct member *, void *),
             void *context)
{
    char path[PATH_MAX];
    DIR *directory =
        snprintf(path, sizeof path, "%s", first) < PATH_MAX ? opendir(dirname(path)) : NULL;
    if (!directory) return;
    const char *name = strrchr(first, '/') + 1;
    for (const struct dirent *entry = NULL; (entry = readdir(directory));) {
        if (!yp_is_sibling_name(entry->d_name, name)) continue;
        struct member member = {.path = path, .suffix = entry->d_name + strlen(name)};
        if (snprintf(path, sizeof path, "%s%s", first, member.suffix) >= PATH_MAX) continue;
        member.file = inspect(path);
        if (member.file.state >= LIVE && member.file.run == run) visit(&member, context);
    }
    closedir(directory);
}

static void
add_size(const struct member *member, void *total)
{
    *(uint64_t *)total += member->file.size;
}

uint64_t
yp_target_size(const struct yp_target *target)
{
    uint64_t total = inspect(target->path).size;
    each_sibling(target->path, target->run, add_size, &total);
    return total;
}

static void
delete_finished(const struct member *member, void *unused)
{
    (void)unused;
    if (member->file.state == FINISHED) unlink(member->path);
}

static void
move_finished(const struct member *member, void *old)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s%s", (const char *)old, member->suffix) >= PATH_MAX) return;
    if (member->file.state == FINISHED && inspect(path).state == ABSENT) rename(member->path, path);
}

/* Gives up the path, which another run needs, for NAME-PID.dat. */
static bool
step_aside(struct yp_target *target, const char *obstacle, const char *why)
{
    struct yp_problem problem;
    yp_problem_set(&problem, "%s %s", obstacle, why);
    char *name = strrchr(target->path, '/') + 1;
    char *end = strrchr(name, '.');
    if (!end || strcmp(end, ".dat") != 0) end = name + strlen(name);
    snprintf(end, (size_t)(target->path + sizeof target->path - end), "-%d.dat", (int)getpid());

    struct yp_problem consequence;
    yp_problem_set(&consequence, "recording to %s", target->path);
    yp_problem_print(&problem, consequence.text);
    return true;
}

bool
yp_target_clear(struct yp_target *target, struct yp_problem *problem)
{
    const char *path = target->path;
    struct file file = inspect(path);
    switch (file.state) {
    case ABSENT: return true;
    case FOREIGN: return yp_problem_set(problem, "%s exists and is not a recording of yours", path);
    case LIVE: return file.run == target->run || step_aside(target, path, "is still being written");
    case EMPTY: /* as mktemp leaves it */
        return unlink(path) == 0 ||
               yp_problem_set(problem, "cannot replace %s: %s", path, strerror(errno));
    case FINISHED: break;
    }

    char old[PATH_MAX + sizeof ".old"];
    snprintf(old, sizeof old, "%s.old", path);
    struct file older = inspect(old);
    if (older.state != ABSENT && older.state != FINISHED)
        return step_aside(target, old, "is not a finished recording");
    if (rename(path, old) != 0 && errno != ENOENT)
        return yp_problem_set(problem, "cannot move %s aside: %s", path, strerror(errno));
    if (older.state == FINISHED) each_sibling(old, older.run, delete_finished, NULL);
    each_sibling(path, file.run, move_finished, old);
    return true;
}
