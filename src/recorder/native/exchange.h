/* The memory that a recorded process shares with its unwinder, which is the program in
 * src/unwinder.
 *
 * It is a circle of slots. Captures are numbered from 1, and each passes three counters in turn:
 *
 *   claimed    a signal's handler takes the slot, fills it, and last of all sets its number
 *   answered   the unwinder has put the functions in it
 *   collected  the recorder has written those down, and the slot is free
 *
 * The program's threads never wait for the unwinder: with no free slot, there is no capture. */
#ifndef YP_RECORDER_NATIVE_EXCHANGE_H
#define YP_RECORDER_NATIVE_EXCHANGE_H

#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "format/format.h"

#define YP_UNWINDER_NAME "yarv-prof-unwinder"

enum {
    /* Goes up with any change here, since Ruby can be installed again while it runs. */
    YP_EXCHANGE_VERSION = 1,
    YP_SLOTS = 512,
    YP_CAPTURED_STACK = 32 << 10,
    /* So much of a library holds its headers and its build id. */
    YP_FINGERPRINTED = 1024,
#if defined(__aarch64__)
    YP_REGISTERS = 32,
#else
    YP_REGISTERS = 17,
#endif
};

struct yp_address_range {
    uint64_t start, end;
};

static inline bool
yp_range_holds(struct yp_address_range range, uint64_t address)
{
    return address >= range.start && address < range.end;
}

struct yp_capture {
    _Atomic uint64_t number;

    uint64_t unix_ns;
    uint64_t pc, registers[YP_REGISTERS]; /* by their numbers in DWARF */
    /* The library that `pc` is in: its checksum or 0, and the loader's path for it or "". */
    uint64_t fingerprint;
    char loaded_as[256];
    struct yp_address_range compiled; /* the JIT's code */
    struct yp_address_range stack;    /* what `bytes` is a copy of */

    /* The answer. Ids from `first_new` up to `end_new` have not been given before, and for each of
     * them `bytes` now has a name and a library, as two C strings. */
    uint32_t depth, functions[YP_MAX_NATIVE_DEPTH]; /* innermost first; 0 is unknown code */
    uint32_t first_new, end_new;

    char bytes[YP_CAPTURED_STACK];
};

struct yp_exchange {
    uint32_t version;
    int maps, process; /* descriptors of /proc/self/maps and /proc/self, as the unwinder has them */
    uint64_t vm_loop;  /* an address in the interpreter's loop */
    _Atomic bool ready, closed;
    sem_t work;

    _Atomic uint64_t claimed, answered, collected;
    uint32_t last_function; /* the unwinder's */
    struct yp_capture slots[YP_SLOTS];
};

static inline struct yp_capture *
yp_capture_numbered(struct yp_exchange *exchange, uint64_t number)
{
    return &exchange->slots[number % YP_SLOTS];
}

#endif
