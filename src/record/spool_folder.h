/* The launcher's side of a spool folder. */
#pragma once

#include "base/error.h"
#include "dlperf/spool.h"

typedef struct {
    char *path; /* absolute, as the workload may change folder */
    int run_file;
    SpoolRun run;
} SpoolFolder;

/* Makes a private folder under `parent` ($TMPDIR if NULL) and describes the run in it. Leaves nothing behind
 * on failure. */
bool spool_folder_create(SpoolFolder *folder, const char *parent, char *const *command, const SpoolPlan *plan,
                         Error *error);
/* Notes how the workload ended and closes the run file. The caller keeps `path`. */
void spool_folder_finish(SpoolFolder *folder, int pid, int exit_status, int signal_number);
void spool_folder_delete(const char *path);
