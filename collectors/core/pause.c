#include "core/pause.h"

#include "core/collector.h"
#include "core/run_file.h"
#include "core/window.h"
#include "core/writer.h"

_Atomic bool collection_is_paused;
static _Atomic bool detached;

static void set_paused(bool paused) {
    SpoolMoment moment = {.time = now_ns()};
    if (atomic_exchange(&collection_is_paused, paused) != paused)
        writer_append(paused ? SPOOL_PAUSE : SPOOL_RESUME, &moment, sizeof moment, NULL);
}

void collection_pause(void) {
    set_paused(true);
}

void collection_resume(void) {
    if (detached)
        return;
    set_paused(false);
    if (run_file()->plan.profiler_api)
        window_profiler_started();
}

void collection_detach(void) {
    detached = true;
    set_paused(true);
}

void pause_forget(void) {
    collection_is_paused = detached;
}
