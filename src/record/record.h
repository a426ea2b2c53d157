/* Runs a workload with the collector injected, and leaves its spool folder for import. */
#pragma once

#include "base/error.h"
#include "dlperf/spool.h"
#include "record/environment.h"

/* Exit statuses of `run` that are not the workload's own. */
enum { STATUS_RECORDING_FAILED = 125, STATUS_NOT_EXECUTABLE = 126, STATUS_NOT_FOUND = 127 };

typedef struct {
    char *const *command;     /* NULL-terminated */
    const char *spool_parent; /* NULL for $TMPDIR */
    SpoolPlan plan;
    PythonLevel python;
    int64_t sample_hz; /* 0 leaves the CPU unsampled */
    bool shapes;
    bool quiet_libraries; /* leaves out the ranges of cuDNN and cuBLAS, unless the user asks for them */
} RecordOptions;

typedef struct {
    char *spool_path;
    int status; /* the workload's, 128 + N for signal N, or one of the above */
} Recording;

/* The largest spool that this machine can import. */
int64_t record_default_max_bytes(void);
/* Returns when the workload has ended. False if it never started: then only `status` is set. */
bool record_workload(const RecordOptions *options, Recording *recording, Error *error);
/* Frees the recording, and deletes its spool folder unless `keep_spool`. */
void recording_free(Recording *recording, bool keep_spool);
