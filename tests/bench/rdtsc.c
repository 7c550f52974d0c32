/* Prints the nanoseconds that one bare read of the cycle counter takes. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { READS = 200000, ROUNDS = 25 };

static inline void
read_counter(void)
{
#ifdef __aarch64__
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
#else
    __asm__ volatile("rdtsc" ::: "rax", "rdx");
#endif
}

static double
now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int
main(void)
{
    double best = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double start = now_ns();
        for (int i = 0; i < READS; i++) read_counter();
        double each = (now_ns() - start) / READS;
        if (round == 0 || each < best) best = each;
    }
    return printf("%.2f\n", best) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
