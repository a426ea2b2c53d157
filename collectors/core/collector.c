#include "core/collector.h"

#include "core/pause.h"
#include "core/process_file.h"
#include "core/run_file.h"
#include "core/window.h"
#include "core/writer.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

static bool recording;

/* The collector holds no lock that a fork would have to wait for, so there is only a child handler. */
static void leave_parents_spool(void) {
    int saved_errno = errno;
    writers_forget();
    process_file_forget();
    pause_forget();
    errno = saved_errno;
}

static void start_once(void) {
    const char *folder = getenv(SPOOL_FOLDER_VARIABLE);
    if (!process_file_set_folder(folder))
        return;
    run_file_map(folder);
    window_follow_plan();
    recording = writers_start() && !pthread_atfork(NULL, NULL, leave_parents_spool);
}

bool collector_start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    pthread_once(&once, start_once);
    errno = saved_errno;
    return recording;
}
