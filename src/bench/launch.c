#include "bench/launch.h"

#include "base/progress.h"
#include "base/system.h"
#include "base/text.h"
#include "profile/convert.h"
#include "record/record.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TICK_NS = 250000000, GRACE_NS = 2000000000, STDERR_KEPT = 4096 };

typedef struct Outcome {
    atomic_bool ended; /* the workload has; the timeout does not cover the import */
    bool succeeded;
    int64_t elapsed_ns, peak_bytes;
    Error error;
} Outcome;

bool launcher_start(Launcher *launcher, Error *error) {
    static const int stopping[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    launcher->watched = heeded_signals(stopping, LENGTH(stopping));
    sigaddset(&launcher->watched, SIGCHLD);
    sigprocmask(SIG_BLOCK, &launcher->watched, &launcher->previous_mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &launcher->previous_child_action);
    launcher->outcome =
        mmap(NULL, sizeof(Outcome), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (launcher->outcome == MAP_FAILED)
        memory_exhausted();
    launcher->scratch = memory_format("%s/dlperf-bench-XXXXXX", temporary_folder());
    if (mkdtemp(launcher->scratch))
        return true;
    error_format(error, "%s: cannot make a temporary folder: %s; set TMPDIR to a folder with space",
                 temporary_folder(), strerror(errno));
    free(launcher->scratch);
    launcher->scratch = NULL;
    return false;
}

/* False if no signal came in that time. */
static bool take_signal(Launcher *launcher, long wait_ns) {
    int number = sigtimedwait(&launcher->watched, NULL, &(struct timespec){.tv_nsec = wait_ns});
    if (number > 0 && number != SIGCHLD && !launcher->interruption)
        launcher->interruption = number;
    return number > 0;
}

bool launcher_is_interrupted(Launcher *launcher) {
    while (take_signal(launcher, 0))
        continue;
    return launcher->interruption;
}

void launcher_free(Launcher *launcher) {
    if (launcher->scratch)
        remove_tree(launcher->scratch);
    free(launcher->scratch);
    munmap(launcher->outcome, sizeof(Outcome));
    launcher_is_interrupted(launcher);
    sigaction(SIGCHLD, &launcher->previous_child_action, NULL);
    sigprocmask(SIG_SETMASK, &launcher->previous_mask, NULL);
}

static char *stderr_path(const Launcher *launcher) {
    return memory_format("%s/stderr", launcher->scratch);
}

static bool redirect(int descriptor, const char *path, int flags, Error *error) {
    int opened = open(path, flags, 0600);
    if (opened < 0 || dup2(opened, descriptor) < 0)
        return error_set(error, "%s: cannot open: %s", path, strerror(errno));
    if (opened != descriptor)
        close(opened);
    return true;
}

static bool note_ending(Outcome *outcome, int status) {
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    outcome->peak_bytes = (int64_t)usage.ru_maxrss * 1024;
    outcome->ended = true;
    if (status > 128 && status < 128 + NSIG)
        return error_set(&outcome->error, "it ended with status %d (%s)", status, strsignal(status - 128));
    return !status || error_set(&outcome->error, "it ended with status %d", status);
}

static bool time_process(const Case *own, Outcome *outcome) {
    pid_t workload;
    int64_t start = monotonic_ns();
    int status = 0,
        failure = posix_spawnp(&workload, *own->command.items, NULL, NULL, own->command.items, environ);
    if (failure)
        return error_set(&outcome->error, "%s: cannot run: %s; check the name and PATH", *own->command.items,
                         strerror(failure));
    while (waitpid(workload, &status, 0) < 0 && errno == EINTR)
        continue;
    outcome->elapsed_ns = monotonic_ns() - start;
    return note_ending(outcome, WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}

static bool times_a_range_like(const Plan *plan, const Case *own, const char *prefix) {
    const Timed *timed = &own->configuration->timed;
    array_each (phase, &plan->phases)
        if (text_after(phase->text, prefix))
            return true;
    return timed->kind == TIME_RANGE && text_after(timed->name, prefix);
}

/* Ranges inside a call add to its time, so layers, operators and library calls are left out unless needed. */
static void choose_detail(const Plan *plan, const Case *own, RecordOptions *options) {
    options->shapes = plan->shapes;
    options->python = times_a_range_like(plan, own, "aten::")                   ? PYTHON_OPERATORS
                      : plan->shapes || times_a_range_like(plan, own, "layer:") ? PYTHON_LAYERS
                                                                                : PYTHON_NETWORKS;
    options->quiet_libraries =
        !plan->shapes && !times_a_range_like(plan, own, "cudnn") && !times_a_range_like(plan, own, "cublas");
}

static bool record_process(const Launcher *launcher, const Case *own, const char *profile_path) {
    const Plan *plan = launcher->plan;
    Error *error = &launcher->outcome->error;
    RecordOptions options = {.command = own->command.items,
                             .spool_parent = launcher->scratch,
                             .plan.max_bytes = record_default_max_bytes()};
    choose_detail(plan, own, &options);
    Recording recording;
    if (!record_workload(&options, &recording, error))
        return false;
    PendingFile file = {0};
    const char *spool = recording.spool_path;
    bool ok = note_ending(launcher->outcome, recording.status) &&
              pending_file_create(&file, profile_path, MAY_REPLACE, error) &&
              convert_inputs(&spool, 1, launcher->rules, &file, error) && pending_file_commit(&file, error);
    pending_file_free(&file);
    recording_free(&recording, false);
    return ok;
}

static _Noreturn void be_helper(const Launcher *launcher, const Case *own, const char *profile_path) {
    Outcome *outcome = launcher->outcome;
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    sigprocmask(SIG_SETMASK, &launcher->previous_mask, NULL);
    for (char **entry = own->environment.items; *entry; entry++)
        putenv(*entry);
    char *log = stderr_path(launcher);
    outcome->succeeded =
        redirect(STDIN_FILENO, "/dev/null", O_RDONLY, &outcome->error) &&
        redirect(STDOUT_FILENO, "/dev/null", O_WRONLY, &outcome->error) &&
        redirect(STDERR_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, &outcome->error) &&
        (case_times_processes(own) ? time_process(own, outcome)
                                   : record_process(launcher, own, profile_path));
    free(log);
    _exit(0);
}

/* It stays a zombie, so that its group's id cannot pass to another. */
static bool has_exited(pid_t helper) {
    siginfo_t facts = {0};
    return waitid(P_PID, (id_t)helper, &facts, WEXITED | WNOHANG | WNOWAIT) || facts.si_pid;
}

/* Returns whether it ran out of time. Nothing that it started outlives it. */
static bool wait_for(Launcher *launcher, pid_t helper) {
    int64_t start = monotonic_ns(), asked_at = 0, limit = launcher->plan->timeout_ns;
    bool late = false;
    while (!has_exited(helper)) {
        int64_t now = monotonic_ns(),
                left = limit && !launcher->outcome->ended ? start + limit - now : TICK_NS;
        if (!asked_at && (launcher->interruption || (late = left <= 0))) {
            kill(-helper, SIGTERM);
            asked_at = now;
        }
        if (asked_at && now - asked_at > GRACE_NS)
            break;
        take_signal(launcher, asked_at ? TICK_NS : MIN(left, TICK_NS));
    }
    kill(-helper, SIGKILL);
    waitpid(helper, NULL, 0);
    return late;
}

bool launch_case(Launcher *launcher, Case *own, const char *profile_path) {
    Outcome *outcome = launcher->outcome;
    memset(outcome, 0, sizeof *outcome);
    fflush(NULL);
    pid_t helper = fork();
    if (helper < 0) {
        case_fail(own, CASE_FAILED, "cannot start a process: %s; check the limits with ulimit -a",
                  strerror(errno));
        return false;
    }
    if (!helper)
        be_helper(launcher, own, profile_path);
    setpgid(helper, helper);
    bool late = wait_for(launcher, helper);
    if (late) {
        case_fail(own, CASE_TIMED_OUT, "it timed out after %s",
                  format_duration(launcher->plan->timeout_ns).text);
        return false;
    }
    /* A program that catches the signal can end well, yet with its work cut short. */
    if (launcher->interruption)
        return false;
    if (!outcome->succeeded) {
        case_fail(own, CASE_FAILED, "%s",
                  *outcome->error.message ? outcome->error.message : "its recording was killed");
        return false;
    }
    own->metrics[METRIC_HOST_MEMORY] = fmax(own->metrics[METRIC_HOST_MEMORY], (double)outcome->peak_bytes);
    if (case_times_processes(own))
        array_push(&own->calls, outcome->elapsed_ns);
    return true;
}

void launcher_keep_stderr(const Launcher *launcher, Case *own) {
    char *path = stderr_path(launcher), tail[STDERR_KEPT + 1];
    FILE *file = fopen(path, "rbe");
    free(path);
    if (!file)
        return;
    fseek(file, -STDERR_KEPT, SEEK_END); /* fails, and so reads from the start, if the file is shorter */
    size_t length = fread(tail, 1, STDERR_KEPT, file);
    fclose(file);
    for (size_t i = 0; i < length; i++)
        tail[i] = (char)(tail[i] ? tail[i] : ' ');
    tail[length] = '\0';
    /* The recorder's own line names a folder that is gone. */
    char *ours = strstr(tail, "dlperf-tui: recording to "), *rest = ours ? strchr(ours, '\n') : NULL;
    if (rest)
        memmove(ours, rest + 1, strlen(rest));
    own->stderr_text = memory_copy_string(tail);
}
