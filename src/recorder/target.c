#include "recorder/target.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

#include "format/header.h"
#include "recorder/paths.h"
#include "recorder/run_files.h"

#define RUN_VARIABLE "YARV_PROF_RUN"

enum { SUFFIX_ROOM = 64, MAX_NUMBER = 1000000, LOCK_TRIES = 250 };

uint64_t
yp_target_budget(const char *path)
{
    struct statvfs disk;
    if (statvfs(yp_path_directory(path).text, &disk) != 0 || disk.f_blocks == 0) return INT64_MAX;
    return (uint64_t)disk.f_bavail * disk.f_frsize / 2;
}

bool
yp_target_init(struct yp_target *target, const char *path, struct yp_problem *problem)
{
    char directory[PATH_MAX] = "";
    if (path[0] != '/' && !getcwd(directory, sizeof directory))
        return yp_problem_set(problem, "cannot find the current directory: %s", strerror(errno));

    char name[SUFFIX_ROOM] = "";
    bool slash = *path && path[strlen(path) - 1] == '/';
    struct stat status;
    target->dated = lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
    if (target->dated) {
        struct tm now;
        strftime(name, sizeof name, "/%Y%m%d_%H%M%S.dat", localtime_r(&(time_t){time(NULL)}, &now));
    }
    int length = snprintf(target->path, sizeof target->path, "%s%s%s%s", directory,
                          *directory ? "/" : "", path, name + (slash && *name));
    if (length > PATH_MAX - SUFFIX_ROOM) return yp_problem_set(problem, "the path is too long");
    target->budget = yp_target_budget(target->path);
    return getentropy(&target->run, sizeof target->run) == 0 ||
           yp_problem_set(problem, "cannot make a run id: %s", strerror(errno));
}

bool
yp_make_directories(const char *path, struct yp_problem *problem)
{
    char partial[PATH_MAX];
    for (size_t end = 1, length = strlen(path); end <= length && end < sizeof partial; end++) {
        if (end < length && path[end] != '/') continue;
        snprintf(partial, end + 1, "%s", path);
        struct stat status;
        if (mkdir(partial, 0777) == 0) continue;
        int error = errno == EEXIST ? ENOTDIR : errno;
        if (stat(partial, &status) != 0 || !S_ISDIR(status.st_mode))
            return yp_problem_set(problem, "cannot create %s: %s", partial, strerror(error));
    }
    return true;
}

static uint64_t
fingerprint(const char *setting)
{
    return yp_checksum(setting, strlen(setting), 0);
}

void
yp_target_export(const struct yp_target *target, const char *setting)
{
    char value[PATH_MAX + SUFFIX_ROOM];
    snprintf(value, sizeof value, "%" PRIx64 ":%" PRIx64 ":%" PRIx64 ":%s", fingerprint(setting),
             target->run, target->budget, target->path);
    setenv(RUN_VARIABLE, value, 1);
}

bool
yp_target_inherit(struct yp_target *target, const char *setting)
{
    char *at = secure_getenv(RUN_VARIABLE);
    uint64_t parent_setting = 0;
    target->dated = false;
    uint64_t *fields[] = {&parent_setting, &target->run, &target->budget};
    for (size_t i = 0; at && i < sizeof fields / sizeof *fields; i++) {
        *fields[i] = strtoull(at, &at, 16);
        at = *at == ':' ? at + 1 : NULL;
    }
    return at && *at == '/' && parent_setting == fingerprint(setting) &&
           snprintf(target->path, sizeof target->path, "%s", at) < PATH_MAX - SUFFIX_ROOM;
}

static bool
candidate(const char *first, enum yp_claim claim, int number, char path[PATH_MAX])
{
    int written = 0;
    if (number == 0)
        written = snprintf(path, PATH_MAX, "%s", first);
    else if (claim == YP_CLAIM_NUMBER)
        written = snprintf(path, PATH_MAX, "%s", yp_path_tagged(first, "", number + 1).text);
    else if (number == 1)
        written = snprintf(path, PATH_MAX, "%s.%d", first, (int)getpid());
    else
        written = snprintf(path, PATH_MAX, "%s.%d-%d", first, (int)getpid(), number);
    return written < PATH_MAX && number < MAX_NUMBER;
}

static int
create(struct yp_target *target, enum yp_claim claim, char path[PATH_MAX],
       struct yp_problem *problem)
{
    for (int number = 0; candidate(target->path, claim, number, path); number++) {
        /* O_EXCL follows no link. */
        int fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (fd < 0 && errno == EEXIST) continue;
        if (fd < 0) break;
        flock(fd, LOCK_EX);
        if (claim == YP_CLAIM_NUMBER) memcpy(target->path, path, strlen(path) + 1);
        return fd;
    }
    yp_problem_set(problem, "cannot create %s: %s", path, strerror(errno));
    return -1;
}

/* Anyone can lock a shared directory, so this gives up soon, and goes on without. */
static int
lock_directory(const char *path)
{
    int fd = open(yp_path_directory(path).text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (int tries = 0;
         tries < LOCK_TRIES && flock(fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; tries++)
        usleep(1000);
    return fd;
}

/* A name is reserved by a lock on one byte of its directory, which needs no file and ends with its
 * process. */
static struct flock
reservation(const char *path, short type)
{
    off_t byte = (off_t)(fingerprint(strrchr(path, '/')) & INT32_MAX);
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
}

static bool
is_reserved(int directory, const char *path)
{
    struct flock lock = reservation(path, F_WRLCK);
    return fcntl(directory, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

static enum yp_clearance
clear(int directory, const char *path, struct yp_problem *problem)
{
    if (!is_reserved(directory, path)) return yp_run_files_clear(path, problem);
    yp_problem_set(problem, "%s is still being written", path);
    return YP_PATH_NEEDED;
}

/* Frees the target's path, or gives it up for NAME-PID.dat if another run needs it. */
static bool
make_way(int directory, struct yp_target *target, struct yp_problem *problem)
{
    enum yp_clearance clearance = clear(directory, target->path, problem);
    if (clearance != YP_PATH_NEEDED) return clearance == YP_PATH_FREE;

    struct yp_problem consequence;
    memcpy(target->path, yp_path_tagged(target->path, "", (int)getpid()).text, PATH_MAX);
    yp_problem_set(&consequence, "recording to %s", target->path);
    yp_problem_print(problem, consequence.text);
    return yp_run_files_clear(target->path, problem) != YP_PATH_REFUSED;
}

bool
yp_target_reserve(struct yp_target *target, struct yp_problem *problem)
{
    int directory = lock_directory(target->path);
    bool ready = make_way(directory, target, problem);
    struct flock lock = reservation(target->path, F_RDLCK);
    if (ready) fcntl(directory, F_OFD_SETLK, &lock);
    flock(directory, LOCK_UN);
    return ready;
}

/* Related runs have the same upper half of their ids. */
void
yp_target_relate(struct yp_target *target, const struct yp_target *relative)
{
    target->run = (relative->run & ~(uint64_t)UINT32_MAX) | (uint32_t)target->run;
}

bool
yp_target_is_related(const struct yp_target *target, uint64_t run)
{
    return (target->run ^ run) <= UINT32_MAX;
}

static bool
join_relative(struct yp_target *target)
{
    struct yp_run_files found = yp_run_files_at(target->path);
    bool joins = found.live && yp_target_is_related(target, found.run);
    if (joins) target->run = found.run;
    return joins;
}

int
yp_target_create(struct yp_target *target, enum yp_claim claim, char path[PATH_MAX],
                 struct yp_problem *problem)
{
    if (claim == YP_CLAIM_JOIN || claim == YP_CLAIM_NUMBER)
        return create(target, claim, path, problem);
    if (target->dated) return create(target, YP_CLAIM_NUMBER, path, problem);
    /* Or two runs that start together could each move the other aside. */
    int directory = lock_directory(target->path);
    bool joins = claim == YP_CLAIM_SHARE && join_relative(target);
    int fd =
        joins || make_way(directory, target, problem) ? create(target, claim, path, problem) : -1;
    if (directory >= 0) close(directory);
    return fd;
}
