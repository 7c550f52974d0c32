#include "recorder/descriptor.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Above the numbers that shells choose by hand. From 64 the kernel must grow the table, which takes
 * milliseconds once there are threads. */
enum { HIGH_DESCRIPTOR = 60 };

void
yp_descriptor_adopt(struct yp_descriptor *descriptor, int fd)
{
    struct stat status = {0};
    fstat(fd, &status);
    descriptor->device = status.st_dev;
    descriptor->inode = status.st_ino;
    int high = fcntl(fd, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
    if (high >= 0) close(fd);
    descriptor->fd = high >= 0 ? high : fd;
}

bool
yp_descriptor_matches(const struct yp_descriptor *descriptor, int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && status.st_dev == descriptor->device &&
           status.st_ino == descriptor->inode;
}

void
yp_descriptor_close(struct yp_descriptor *descriptor)
{
    int fd = atomic_exchange(&descriptor->fd, -1);
    if (yp_descriptor_matches(descriptor, fd)) close(fd);
}
