/* Writes the sample file of a spool folder. Its memory does not grow with the length of the run. */
#pragma once

#include "base/buffer.h"
#include "dlperf/spool_samples.h"

typedef struct {
    SpoolSampling header;
    int file;
    int64_t size, most_bytes;
    Buffer pending;
    Pool codes;
    Pool recent_frames;
    uint32_t forgotten_frames;
} SampleLog;

/* `most_bytes` is 0 for no limit. False, with errno set, if the file cannot be made. */
bool sample_log_open(SampleLog *log, const char *folder, int64_t most_bytes);
/* After a failure nothing more is written, and the header says why. */
void sample_log_flush(SampleLog *log);
void sample_log_close(SampleLog *log);

/* `text` may be NULL. */
void sample_log_add(SampleLog *log, SpoolEntry entry, const char *text);
/* These find or add, and return the number. Frames are added from the outermost, whose caller is NO_ID. */
uint32_t sample_log_code(SampleLog *log, FunctionKind kind, const char *first, const char *second);
uint32_t sample_log_frame(SampleLog *log, uint32_t caller, uint32_t code, int64_t position);
