/* One library that the program has mapped, or its executable. No name may come from a file that is
 * another build, or from a library that has since been loaded in the same place. */
#ifndef YP_UNWINDER_LIBRARY_H
#define YP_UNWINDER_LIBRARY_H

#include "unwinder/functions.h"

#define YP_VDSO "[vdso]"

struct yp_library {
    struct yp_library *next;

    /* As the kernel lists it. */
    struct yp_address_range range;
    uint64_t first_end; /* of its first mapping */
    uint64_t inode;
    char *path;
    bool has_code; /* or else it is some other file */

    uint64_t serial;
    Dwfl_Module *module;
    uint64_t seen_in_batch;
    uint64_t trusted_from; /* an earlier capture can have run what was in its place */

    /* Once it has been read. */
    char *name;    /* without the directory */
    uint64_t bias; /* an address in the program, less the one in the file */
    struct yp_functions functions;
    uint64_t fingerprint;             /* 0 if its file is gone */
    int fd;                           /* or -1 */
    uint64_t modified_ns, written_ns; /* its date; a time by which it had these bytes, or 0 */
};

/* libdw's callback, for a module whose user data is its library. */
int yp_library_find_elf(Dwfl_Module *module, void **user, const char *key, Dwarf_Addr start,
                        char **path, Elf **elf);
void yp_library_read(struct yp_library *library, uint64_t vm_loop);
void yp_library_free(struct yp_library *library);

/* Whether what is known of a library holds for one that has just been listed. */
bool yp_library_is_same(const struct yp_library *known, const struct yp_library *listed);

/* `process` is the program's directory in /proc. */

/* Whether it is sure to be there now. */
bool yp_library_is_mapped(const struct yp_library *library, int process);
/* Whether one that is there now was there at the capture too. */
bool yp_library_ran(const struct yp_library *library, const struct yp_capture *capture,
                    int process);

#endif
