/* Prints what an NVTX push and pop cost, beside the two clock reads that any tool must make.
 * Given a number, it only makes that many ranges. */
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { PAIRS = 100000, ROUNDS = 9 };

static int64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void read_clock_twice(void) {
    read_clock(CLOCK_MONOTONIC);
    read_clock(CLOCK_MONOTONIC);
}

static void push_and_pop(void) {
    nvtxRangePushA("layer:TransposedConv2D:tconv1");
    nvtxRangePop();
}

static int by_value(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* In CPU time, which other programs disturb less. */
static double cost_ns(void (*pair)(void)) {
    int64_t start = read_clock(CLOCK_THREAD_CPUTIME_ID);
    for (int i = 0; i < PAIRS; i++)
        pair();
    return (double)(read_clock(CLOCK_THREAD_CPUTIME_ID) - start) / PAIRS;
}

static double median(double rounds[ROUNDS]) {
    qsort(rounds, ROUNDS, sizeof *rounds, by_value);
    return rounds[ROUNDS / 2];
}

int main(int argc, char **argv) {
    if (argc > 1) {
        for (long ranges = strtol(argv[1], NULL, 10); ranges > 0; ranges--)
            push_and_pop();
        return 0;
    }
    double clocks[ROUNDS], pairs[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        clocks[round] = cost_ns(read_clock_twice);
        pairs[round] = cost_ns(push_and_pop);
    }
    double clock = median(clocks), pair = median(pairs);
    printf("push and pop: %.1f ns; two clock reads: %.1f ns; ratio %.2f\n", pair, clock, pair / clock);
    return 0;
}
