/* Sets the clock that the collector reads, so that ranges have known times, and long ones take no time. */
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SECOND_NS = 1000000000 };

static int64_t now;

int stand_in_clock(clockid_t clock, struct timespec *time) __asm__("clock_gettime");

int stand_in_clock(clockid_t clock, struct timespec *time) {
    if (clock != CLOCK_MONOTONIC || !now)
        return (int)syscall(SYS_clock_gettime, clock, time);
    *time = (struct timespec){now / SECOND_NS, now % SECOND_NS};
    return 0;
}

/* Each line of input is the nanoseconds to wait, and then a name to push, or "-" to pop. */
int main(void) {
    struct timespec start;
    stand_in_clock(CLOCK_MONOTONIC, &start);
    now = (int64_t)start.tv_sec * SECOND_NS + start.tv_nsec;
    for (char line[512], *name; fgets(line, sizeof line, stdin);) {
        line[strcspn(line, "\n")] = '\0';
        now += strtoll(line, &name, 10);
        if (strcmp(++name, "-") != 0)
            nvtxRangePushA(name);
        else
            nvtxRangePop();
    }
    return 0;
}
