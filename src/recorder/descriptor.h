/* A descriptor of the recorder's. Native code can close it and the program can then reuse its
 * number, so it is checked before each use. */
#ifndef YP_RECORDER_DESCRIPTOR_H
#define YP_RECORDER_DESCRIPTOR_H

#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

struct yp_descriptor {
    _Atomic int fd; /* or -1 */
    dev_t device;
    ino_t inode;
};

/* Takes `fd` over, and leaves its number free for the program. */
void yp_descriptor_adopt(struct yp_descriptor *descriptor, int fd);
/* Whether `fd` is the file that was adopted. */
bool yp_descriptor_matches(const struct yp_descriptor *descriptor, int fd);
void yp_descriptor_close(struct yp_descriptor *descriptor);

#endif
