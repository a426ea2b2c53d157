#include "base/progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { FIRST_DELAY_NS = 1000000000, REDRAW_NS = 100000000, LINE_WIDTH = 48 };

static int64_t next_draw_ns;
static bool visible;
static ProgressDisplay *display;
static void *display_context;

void progress_redirect(ProgressDisplay *show, void *context) {
    display = show;
    display_context = context;
}

int64_t monotonic_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

void progress_report(const char *activity, uint64_t done, uint64_t total) {
    int64_t now = monotonic_ns();
    if (!next_draw_ns)
        next_draw_ns = now + FIRST_DELAY_NS;
    if (now < next_draw_ns)
        return;
    next_draw_ns = now + REDRAW_NS;
    if (display)
        display(display_context, activity, total ? (int)(done * 100 / total) : -1);
    if (display || !isatty(STDERR_FILENO))
        return;

    char line[LINE_WIDTH + 1];
    if (total)
        snprintf(line, sizeof line, "dlperf-tui: %s %d%%", activity, (int)(done * 100 / total));
    else
        snprintf(line, sizeof line, "dlperf-tui: %s...", activity);
    fprintf(stderr, "\r%-*s\r", LINE_WIDTH, line);
    visible = true;
}

void progress_end(void) {
    if (visible)
        fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
    visible = false;
    next_draw_ns = 0;
}
