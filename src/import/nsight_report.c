/* A .nsys-rep. Its format is private, so Nsight's own program exports it into a temporary folder. */
#include "base/progress.h"
#include "base/system.h"
#include "base/text.h"
#include "import/import.h"
#include "import/input_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    char *folder, *report, *export, *log;
    sigset_t ending, mask_before; /* the signals that end the program wait until the folder is gone */
} Workshop;

static bool recognises(const Input *input) {
    return !input->is_folder && text_after(input->window.items, "NVIDIA Tegra Profiler Report");
}

/* nsys goes by the extension, and cannot read a pipe. */
static bool place_report(Input *input, const char *path) {
    if (input_is_plain_file(input)) {
        char *whole = realpath(input->path, NULL);
        bool linked = whole && !symlink(whole, path);
        free(whole);
        if (linked)
            return true;
    }
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool ok = descriptor >= 0 && input_copy_to(input, descriptor);
    if (descriptor >= 0)
        close(descriptor);
    return ok;
}

/* Returns an errno. */
static int start_nsys(const Workshop *workshop, pid_t *child) {
    const char *arguments[] = {"nsys",     "export",         "--type",         "sqlite",
                               "--output", workshop->export, workshop->report, NULL};
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, workshop->log, O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &workshop->mask_before);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int cause = posix_spawnp(child, "nsys", &files, &attributes, (char *const *)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return cause;
}

/* A signal stops nsys too, and is raised again to take effect once it is unblocked. */
static bool wait_for_nsys(const Workshop *workshop, pid_t child) {
    int status = 0;
    while (!waitpid(child, &status, WNOHANG)) {
        progress_report("exporting with nsys", 0, 0);
        int number = sigtimedwait(&workshop->ending, NULL, &(struct timespec){.tv_nsec = 20000000});
        if (number > 0) {
            kill(child, SIGKILL);
            waitpid(child, &status, 0);
            raise(number);
            return false;
        }
    }
    return WIFEXITED(status) && !WEXITSTATUS(status);
}

static bool explain_failure(const Workshop *workshop, const char *path, Error *error) {
    char line[400], last[sizeof line] = "it gave no reason";
    FILE *log = fopen(workshop->log, "re");
    while (log && fgets(line, sizeof line, log)) {
        line[strcspn(line, "\r\n")] = '\0';
        if (*line)
            memcpy(last, line, sizeof line);
    }
    if (log)
        fclose(log);
    return error_set(error,
                     "%s: 'nsys export' failed (%s); use an nsys at least as new as the one that recorded it",
                     path, last);
}

static bool run_export(const Workshop *workshop, const char *path, Error *error) {
    pid_t child;
    int cause = start_nsys(workshop, &child);
    if (cause)
        return error_set(error,
                         "%s: an Nsight Systems report, and nsys %s; run 'nsys export --type sqlite %s' "
                         "where it is installed and open the .sqlite file",
                         path, cause == ENOENT ? "is not on PATH" : "cannot be started",
                         strcmp(path, "-") ? path : "FILE.nsys-rep");
    return (wait_for_nsys(workshop, child) && !access(workshop->export, R_OK)) ||
           explain_failure(workshop, path, error);
}

static const char *folder_in_use;

static void remove_folder(void) {
    if (folder_in_use)
        remove_tree(folder_in_use);
    folder_in_use = NULL;
}

static void hold_signals(Workshop *workshop) {
    static const int numbers[] = {SIGHUP, SIGINT, SIGTERM, SIGQUIT};
    workshop->ending = heeded_signals(numbers, LENGTH(numbers));
    sigprocmask(SIG_BLOCK, &workshop->ending, &workshop->mask_before);
}

static bool read_export(const Workshop *workshop, const char *path, Trace *trace, Error *error) {
    Input export;
    if (!input_open(&export, workshop->export, error))
        return false;
    bool ok = nsight_reader.recognises(&export) ? nsight_reader.read(&export, trace, error)
                                                : explain_failure(workshop, path, error);
    input_close(&export);
    return ok;
}

static bool no_room(const Input *input, Error *error) {
    return error_set(error, "%s: cannot export it into %s: %s; set TMPDIR to a folder with space",
                     input->path, temporary_folder(), strerror(errno));
}

static bool read_report(Input *input, Trace *trace, Error *error) {
    Workshop workshop = {.folder = memory_format("%s/dlperf-nsys-XXXXXX", temporary_folder())};
    hold_signals(&workshop);
    bool ok = mkdtemp(workshop.folder) || no_room(input, error);
    if (ok) {
        folder_in_use = workshop.folder;
        atexit(remove_folder); /* reading can run out of memory */
        workshop.report = memory_format("%s/report.nsys-rep", workshop.folder);
        workshop.export = memory_format("%s/report.sqlite", workshop.folder);
        workshop.log = memory_format("%s/log", workshop.folder);
        ok = (place_report(input, workshop.report) || no_room(input, error)) &&
             run_export(&workshop, input->path, error) && read_export(&workshop, input->path, trace, error);
        remove_folder();
    }
    sigprocmask(SIG_SETMASK, &workshop.mask_before, NULL);
    free(workshop.folder);
    free(workshop.report);
    free(workshop.export);
    free(workshop.log);
    return ok;
}

const Reader nsight_report_reader = {.name = "nsight", .recognises = recognises, .read = read_report};
