/* Starts the workload and outlives it. Each signal that asks a job to stop reaches the workload once,
 * whether it was sent to us alone or to the whole process group. */
#pragma once

#include <signal.h>
#include <sys/types.h>

typedef struct {
    sigset_t watched, previous_mask;
    struct sigaction previous_child_action;
    pid_t witness; /* 0 if there is none */
    int witness_input;
} Supervisor;

/* From here to supervisor_finish, those signals are held and cannot end us. */
void supervisor_init(Supervisor *supervisor);
/* Call it before supervisor_spawn, whose first new process is then the workload. */
void supervisor_prepare(Supervisor *supervisor);
/* Returns 0 or an errno. */
int supervisor_spawn(Supervisor *supervisor, char *const *command, char *const *environment, pid_t *workload);
/* Returns the wait status. */
int supervisor_wait(Supervisor *supervisor, pid_t workload);
/* Puts the signal mask and dispositions back. */
void supervisor_finish(Supervisor *supervisor);
