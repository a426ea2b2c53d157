#include "record/spool_folder.h"

#include "base/buffer.h"
#include "base/progress.h"
#include "base/system.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void append_quoted(Buffer *line, const char *word) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%";
    if (*word && !word[strspn(word, plain)]) {
        buffer_append_string(line, word);
        return;
    }
    buffer_append_string(line, "'");
    for (; *word; word++) {
        if (*word == '\'')
            buffer_append_string(line, "'\\''");
        else
            buffer_append(line, word, 1);
    }
    buffer_append_string(line, "'");
}

/* Looks rather than loads, since initialising a driver takes seconds. The last two are WSL and Jetson. */
static bool machine_has_driver(void) {
    static const char *const signs[] = {"/proc/driver/nvidia/version", "/dev/nvidiactl",
                                        "/usr/lib/wsl/lib/libcuda.so.1", "/dev/nvhost-ctrl-gpu"};
    for (size_t i = 0; i < LENGTH(signs); i++)
        if (!access(signs[i], F_OK))
            return true;
    return false;
}

static SpoolRun describe_run(void) {
    SpoolRun run = {.header = {.magic = SPOOL_RUN_MAGIC, .version = SPOOL_VERSION},
                    .has_driver = machine_has_driver()};
    struct timespec wall;
    run.header.start_ns = monotonic_ns();
    clock_gettime(CLOCK_REALTIME, &wall);
    run.header.wall_ns = (int64_t)wall.tv_sec * 1000000000 + wall.tv_nsec;
    gethostname(run.header.host, sizeof run.header.host - 1);
    return run;
}

/* Returns 0 or an errno. */
static int write_run_file(SpoolFolder *folder, char *const *command) {
    Buffer content = {0};
    buffer_append(&content, &folder->run, sizeof folder->run);
    for (char *const *word = command; *word; word++) {
        buffer_append_string(&content, word == command ? "" : " ");
        append_quoted(&content, *word);
    }
    char *path = memory_format("%s/" SPOOL_RUN_FILE, folder->path);
    folder->run_file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    int failure =
        folder->run_file >= 0 && write_all(folder->run_file, content.items, content.count) ? 0 : errno;
    if (failure && folder->run_file >= 0)
        close(folder->run_file);
    free(path);
    array_free(&content);
    return failure;
}

static bool cannot_create(const char *parent, int cause, Error *error) {
    return error_set(error,
                     "%s: cannot make the spool folder: %s; point --spool-dir at a local folder with room",
                     parent, strerror(cause));
}

bool spool_folder_create(SpoolFolder *folder, const char *parent, char *const *command, const SpoolPlan *plan,
                         Error *error) {
    if (!parent || !*parent)
        parent = temporary_folder();
    char *absolute = realpath(parent, NULL);
    if (!absolute)
        return cannot_create(parent, errno, error);
    *folder = (SpoolFolder){.path = memory_format("%s/dlperf-spool-XXXXXX", absolute), .run = describe_run()};
    folder->run.plan = *plan;
    free(absolute);
    bool made = mkdtemp(folder->path);
    int failure = made ? write_run_file(folder, command) : errno;
    if (made && !failure)
        return true;
    if (made)
        spool_folder_delete(folder->path);
    free(folder->path);
    folder->path = NULL;
    return cannot_create(parent, failure, error);
}

void spool_folder_finish(SpoolFolder *folder, int pid, int exit_status, int signal_number) {
    folder->run.header.pid = (uint32_t)pid;
    folder->run.header.end_ns = monotonic_ns();
    folder->run.exit_status = exit_status;
    folder->run.signal = signal_number;
    /* In place, so it needs no new space on a disk that the workload has filled. */
    if (pwrite(folder->run_file, &folder->run, offsetof(SpoolRun, plan), 0) < 0)
        tell_user("%s: cannot note the exit status: %s", folder->path, strerror(errno));
    close(folder->run_file);
}

void spool_folder_delete(const char *path) {
    DIR *listing = opendir(path);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_name[0] != '.')
            unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
    rmdir(path);
}
