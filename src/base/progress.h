/* The progress of long work: one line on stderr, only on a terminal and after a second, unless whoever owns
 * the screen watches it instead. A watcher can also cancel the work. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The error of work that was cancelled. */
#define CANCELLED "Cancelled"

/* `total` is 0 when unknown. Cheap enough to call once per megabyte or few thousand events. */
void progress_report(const char *activity, uint64_t done, uint64_t total);
/* From the report that the watcher refused until progress_end. */
bool progress_cancelled(void);
void progress_end(void);

/* Hears every report, and returns true to cancel. `percent` is -1 when unknown. */
typedef bool ProgressWatcher(void *context, const char *activity, int percent);
/* NULL goes back to stderr. */
void progress_watch(ProgressWatcher *watch, void *context);
bool progress_is_watched(void);

int64_t monotonic_ns(void);
