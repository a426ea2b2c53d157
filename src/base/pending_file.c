#include "base/pending_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGTERM, SIGQUIT, SIGXFSZ};
static char *volatile unfinished_path;

static void remove_unfinished(void) {
    if (unfinished_path)
        unlink(unfinished_path);
}

static void remove_and_die(int number) {
    remove_unfinished();
    signal(number, SIG_DFL);
    raise(number);
}

/* Signals that the program ignores or handles itself are left alone. */
static void swap_handlers(void (*from)(int), void (*to)(int)) {
    for (size_t i = 0; i < LENGTH(fatal_signals); i++) {
        struct sigaction current;
        if (!sigaction(fatal_signals[i], NULL, &current) && current.sa_handler == from)
            signal(fatal_signals[i], to);
    }
}

static void watch(char *path) {
    static bool registered;
    if (!registered)
        registered = !atexit(remove_unfinished);
    unfinished_path = path;
    swap_handlers(path ? SIG_DFL : remove_and_die, path ? remove_and_die : SIG_DFL);
}

static bool cannot_write(const char *path, const char *cause, Error *error) {
    return error_set(error, "%s: cannot write: %s; choose another place with -o", path, cause);
}

bool pending_file_create(PendingFile *file, const char *path, Replacement replacement, Error *error) {
    *file = (PendingFile){0};
    struct stat existing;
    bool exists = replacement == MAY_REPLACE && !stat(path, &existing);
    if (replacement == MAY_REPLACE && !exists && (errno != ENOENT || !*path))
        return cannot_write(path, strerror(errno), error);
    if (exists && !S_ISREG(existing.st_mode))
        return cannot_write(path, S_ISDIR(existing.st_mode) ? "it is a folder" : "not a regular file", error);
    if (exists && access(path, W_OK))
        return cannot_write(path, strerror(errno), error);

    const char *slash = strrchr(path, '/');
    char *temporary =
        memory_format("%.*s" PENDING_FILE_PREFIX "XXXXXX", slash ? (int)(slash + 1 - path) : 0, path);
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0) {
        error_format(error, "%s", strerror(errno));
        free(temporary);
        return cannot_write(path, error->message, error);
    }
    watch(temporary);
    mode_t mask = umask(0);
    umask(mask);
    fchmod(descriptor, exists ? existing.st_mode & 0777 : 0666 & ~mask);
    close(descriptor);
    *file = (PendingFile){memory_copy_string(path), temporary, replacement};
    return true;
}

static void forget_temporary(PendingFile *file) {
    watch(NULL);
    free(file->temporary_path);
    file->temporary_path = NULL;
}

static bool move_into_place(PendingFile *file, Error *error) {
    if (rename(file->temporary_path, file->path))
        return cannot_write(file->path, strerror(errno), error);
    forget_temporary(file);
    return true;
}

static bool move_to_free_name(PendingFile *file, Error *error) {
    const char *dot = strrchr(file->path, '.');
    const char *extension = dot ? dot : file->path + strlen(file->path);
    char *name = memory_copy_string(file->path);
    /* O_EXCL claims the name even on NFS, where a rename that refuses to replace is not available. */
    int claim;
    for (int n = 2;
         (claim = open(name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600)) < 0 && errno == EEXIST; n++) {
        free(name);
        name = memory_format("%.*s-%d%s", (int)(extension - file->path), file->path, n, extension);
    }
    int cause = errno;
    free(file->path);
    file->path = name;
    if (claim < 0)
        return cannot_write(name, strerror(cause), error);
    close(claim);
    if (move_into_place(file, error))
        return true;
    unlink(name);
    return false;
}

bool pending_file_commit(PendingFile *file, Error *error) {
    return file->replacement == MAY_REPLACE ? move_into_place(file, error) : move_to_free_name(file, error);
}

void pending_file_free(PendingFile *file) {
    if (file->temporary_path) {
        unlink(file->temporary_path);
        forget_temporary(file);
    }
    free(file->path);
    file->path = NULL;
}
