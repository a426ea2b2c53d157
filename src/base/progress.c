#include "base/progress.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum { FIRST_DELAY_NS = 1000000000, REDRAW_NS = 100000000, LINE_WIDTH = 48 };

static int64_t next_draw_ns;
static bool visible, cancelled;
static ProgressWatcher *watcher;
static void *watcher_context;

void progress_watch(ProgressWatcher *watch, void *context) {
    watcher = watch;
    watcher_context = context;
}

bool progress_is_watched(void) {
    return watcher;
}

bool progress_cancelled(void) {
    return cancelled;
}

int64_t monotonic_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void draw(const char *activity, int percent) {
    int64_t now = monotonic_ns();
    if (!next_draw_ns)
        next_draw_ns = now + FIRST_DELAY_NS;
    if (now < next_draw_ns)
        return;
    next_draw_ns = now + REDRAW_NS;
    if (!isatty(STDERR_FILENO))
        return;

    char line[LINE_WIDTH + 1];
    if (percent >= 0)
        snprintf(line, sizeof line, "dlperf-tui: %s %d%%", activity, percent);
    else
        snprintf(line, sizeof line, "dlperf-tui: %s...", activity);
    fprintf(stderr, "\r%-*s\r", LINE_WIDTH, line);
    visible = true;
}

void progress_report(const char *activity, uint64_t done, uint64_t total) {
    int percent = total ? (int)(done * 100 / total) : -1;
    if (!watcher)
        draw(activity, percent);
    else if (!cancelled)
        cancelled = watcher(watcher_context, activity, percent);
}

void progress_end(void) {
    if (visible)
        fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
    visible = cancelled = false;
    next_draw_ns = 0;
}
