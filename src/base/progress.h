/* A one-line progress display on stderr. It appears only on a terminal, after a second of work. */
#pragma once

#include <stdint.h>

/* `total` is 0 when unknown. Cheap enough to call once per megabyte or few thousand events. */
void progress_report(const char *activity, uint64_t done, uint64_t total);
void progress_end(void);

/* `percent` is -1 when unknown. */
typedef void ProgressDisplay(void *context, const char *activity, int percent);
/* For whoever owns the screen. NULL goes back to stderr. */
void progress_redirect(ProgressDisplay *show, void *context);

int64_t monotonic_ns(void);
