/* Runs one process of a case, from a helper process that leads a group of its own. The helper records and
 * imports, so the workload's environment and the import's memory never touch ours. */
#pragma once

#include "analysis/rules.h"
#include "bench/cases.h"

#include <signal.h>

typedef struct {
    const Plan *plan;
    const Rules *rules;
    char *scratch; /* a private folder */
    sigset_t watched, previous_mask;
    struct sigaction previous_child_action;
    int interruption;        /* the first signal that asked us to stop */
    struct Outcome *outcome; /* shared with the helper */
} Launcher;

/* Fill the plan and the rules first. From here to launcher_free, Ctrl-C only sets `interruption`. */
bool launcher_start(Launcher *launcher, Error *error);
void launcher_free(Launcher *launcher);
bool launcher_is_interrupted(Launcher *launcher);

/* Saves a profile at `profile_path`, or else times the whole process into the case's calls. Sets the case's
 * peak memory. False if the case failed or was interrupted. */
bool launch_case(Launcher *launcher, Case *own, const char *profile_path);
/* Gives a failed case the end of what the last process wrote to stderr. */
void launcher_keep_stderr(const Launcher *launcher, Case *own);
