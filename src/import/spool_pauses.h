/* Leaves out what happened while the workload had collection paused. Times are on the wall clock.
 *
 * A process that pauses has its own pauses, so that one rank cannot cut another short. Any other, such as a
 * data loader's worker, is paused while all of those are. A zeroed Pauses has none. */
#pragma once

#include "import/spool_process.h"

typedef struct {
    int64_t start, end;
    uint32_t thread; /* that paused */
} Pause;

typedef ARRAY(Pause) PauseList; /* in order, and apart */

typedef struct {
    uint32_t process;
    PauseList pauses;
} PausingProcess;

typedef struct {
    int64_t time;
    uint32_t thread;
    bool pauses;
} PauseEdge;

typedef struct {
    ARRAY(PauseEdge) edges; /* of the process that is being read */
    ARRAY(PausingProcess) processes;
    PauseList common;
} Pauses;

/* False if the record is neither a pause nor a resume. */
bool pauses_read(Pauses *pauses, ProcessReader *reader, const SpoolRecord *record, uint32_t thread);
void pauses_end_process(Pauses *pauses, const ProcessReader *reader);

/* These follow the last process. The first also adds events for the pauses. */
void pauses_apply(const Pauses *pauses, Trace *trace, size_t first_event);
const PauseList *pauses_of_pid(const Pauses *pauses, const Trace *trace, StringId host, int64_t pid);
bool pause_list_holds(const PauseList *list, int64_t time);
void pauses_free(Pauses *pauses);
