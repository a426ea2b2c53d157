/* Reads what `run --sample` left in a spool folder. */
#pragma once

#include "import/spool_pauses.h"

/* From the earliest opening of a process's capture window to the latest closing, on the monotonic clock. */
typedef struct {
    int64_t start, end;
} SampleWindow;

#define NO_SAMPLE_WINDOW ((SampleWindow){SPOOL_NEVER, 0})

void sample_window_widen(SampleWindow *window, const SpoolRun *run, const SpoolProcess *process);
/* Returns how many samples it added. */
int64_t samples_read(const char *folder, const SpoolRun *run, SampleWindow window, const Pauses *pauses,
                     Trace *trace);
