#include "profile/last_step.h"

#include "base/progress.h"
#include "base/task.h"

#include <stdatomic.h>
#include <string.h>

/* Shared by the thread and its caller. */
typedef struct {
    Task task;
    LastStep step;
    atomic_bool one_has_left;
    max_align_t state[];
} Shared;

static void leave(Shared *shared) {
    if (!atomic_exchange(&shared->one_has_left, true))
        return;
    shared->step.discard(shared->state);
    free(shared);
}

static void run_and_leave(void *context) {
    Shared *shared = context;
    shared->step.run(shared->state);
    leave(shared);
}

void take_last_step(Profile *profile, LastStep step, void *state, size_t size) {
    Shared *shared = memory_new(1, sizeof *shared + size);
    shared->step = step;
    memcpy(shared->state, state, size);
    bool can_be_cancelled = progress_is_watched();
    task_start(&shared->task, run_and_leave, shared, can_be_cancelled ? SIZE_MAX : 0);
    while (!profile_should_stop(profile)) {
        if (task_wait_briefly(&shared->task)) {
            memcpy(state, shared->state, size);
            free(shared);
            return;
        }
    }
    task_abandon(&shared->task);
    leave(shared);
    memset(state, 0, size);
}
