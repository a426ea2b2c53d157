#include "record/record.h"

#include "record/collector_path.h"
#include "record/environment.h"
#include "record/sampling/sampler.h"
#include "record/sensors.h"
#include "record/spool_folder.h"
#include "record/supervisor.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns the exit status for it. */
static int explain_spawn_failure(const char *program, int cause, Error *error) {
    bool is_path = strchr(program, '/');
    if (cause == ENOENT && is_path && !access(program, F_OK)) {
        error_format(error, "%s: cannot run: its interpreter is missing; check its #! line", program);
        return STATUS_NOT_EXECUTABLE;
    }
    if (cause == ENOENT || cause == ENOTDIR) {
        bool is_here = !is_path && *program && !access(program, F_OK);
        error_format(error, "%s: command not found; %s", program,
                     is_here ? "put ./ before a program in this folder" : "check the name and PATH");
        return STATUS_NOT_FOUND;
    }
    bool out_of_resources = cause == EAGAIN || cause == ENOMEM || cause == EMFILE || cause == ENFILE;
    error_format(error, "%s: cannot run: %s; %s", program, strerror(cause),
                 out_of_resources   ? "check the limits with ulimit -a"
                 : cause == ENOEXEC ? "a script needs a #! line"
                                    : "check that it is an executable file");
    return out_of_resources ? STATUS_RECORDING_FAILED : STATUS_NOT_EXECUTABLE;
}

static bool run_to_end(Supervisor *supervisor, const RecordOptions *options, const Libraries *libraries,
                       SpoolFolder *folder, Recording *recording, Error *error) {
    char *const *command = options->command;
    Environment environment = workload_environment(libraries, folder->path);
    pid_t workload = 0, poller = sensors_start(folder);
    supervisor_prepare(supervisor);
    Sampler *sampler = sampler_prepare(folder, options->sample_hz);
    int failure = supervisor_spawn(supervisor, command, environment.items, &workload);
    environment_free(&environment);
    if (failure) {
        sampler_stop(sampler);
        sensors_stop(poller);
        recording->status = explain_spawn_failure(command[0], failure, error);
        spool_folder_finish(folder, 0, recording->status, 0);
        spool_folder_delete(folder->path);
        free(folder->path);
        return false;
    }
    sampler_start(sampler);
    tell_user("recording to %s", folder->path);
    int ending = supervisor_wait(supervisor, workload);
    sampler_stop(sampler);
    sensors_stop(poller);
    int signal_number = WIFSIGNALED(ending) ? WTERMSIG(ending) : 0;
    recording->status = signal_number ? 128 + signal_number : WEXITSTATUS(ending);
    recording->spool_path = folder->path;
    spool_folder_finish(folder, workload, recording->status, signal_number);
    return true;
}

/* An import takes up to 5 times the spool's size in memory, and should leave most of it to others. */
int64_t record_default_max_bytes(void) {
    const int64_t most = INT64_C(4) << 30, memory = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    return memory > 0 ? MIN(memory / 12, most) : most;
}

bool record_workload(const RecordOptions *options, Recording *recording, Error *error) {
    *recording = (Recording){.status = STATUS_RECORDING_FAILED};
    Libraries libraries = {
        .collector = collector_path(error), .python = options->python, .quiet = options->quiet_libraries};
    if (libraries.collector && options->shapes)
        libraries.shapes = shapes_library_path(libraries.collector, error);
    if (!libraries.collector || (options->shapes && !libraries.shapes)) {
        free(libraries.collector);
        return false;
    }
    Supervisor supervisor;
    supervisor_init(&supervisor);
    SpoolFolder folder;
    bool started =
        spool_folder_create(&folder, options->spool_parent, options->command, &options->plan, error) &&
        run_to_end(&supervisor, options, &libraries, &folder, recording, error);
    supervisor_finish(&supervisor);
    free(libraries.collector);
    free(libraries.shapes);
    return started;
}

void recording_free(Recording *recording, bool keep_spool) {
    if (recording->spool_path && !keep_spool)
        spool_folder_delete(recording->spool_path);
    free(recording->spool_path);
    recording->spool_path = NULL;
}
