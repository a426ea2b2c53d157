/* An import that can be cancelled at any point: it runs in a child process, which is ended rather than
 * unwound. The child leads a process group, so that a program that it starts ends with it. */
#include "base/progress.h"
#include "profile/convert.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { REPORT_EVERY_MS = 50 };

/* Small enough for a pipe to pass it whole. */
typedef struct {
    enum { WORKING, DONE, FAILED } state;
    int percent;
    Error text; /* the activity, or why it failed */
} Message;

typedef struct {
    int pipe;
    int64_t next_report_ns;
} Child;

static const char *unfinished_path;

static void remove_and_exit(int number) {
    unlink(unfinished_path);
    _exit(128 + number);
}

/* A reader that holds signals back until it has tidied up is ended here, through its exit handler. */
static void tell_parent(const Child *child, const Message *message) {
    if (write(child->pipe, message, sizeof *message) == sizeof *message)
        return;
    kill(-getpid(), SIGTERM);
    exit(EXIT_FAILURE);
}

static bool pass_progress_on(void *context, const char *activity, int percent) {
    Child *child = context;
    if (monotonic_ns() >= child->next_report_ns) {
        child->next_report_ns = monotonic_ns() + REPORT_EVERY_MS * INT64_C(1000000);
        Message message = {.state = WORKING, .percent = percent};
        error_format(&message.text, "%s", activity);
        tell_parent(child, &message);
    }
    return false;
}

/* The parent's signal and exit handlers must not reach its terminal from here. */
static void detach(const PendingFile *output) {
    int nothing = open("/dev/null", O_RDWR);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (nothing < 0 || dup2(nothing, stream) < 0)
            close(stream);
    for (int number = 1; number < NSIG; number++)
        signal(number, number == SIGPIPE ? SIG_IGN : SIG_DFL);
    unfinished_path = output->temporary_path;
    signal(SIGTERM, remove_and_exit);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

static _Noreturn void run_child(int pipe, const char *path, const Rules *rules, const PendingFile *output) {
    Child child = {.pipe = pipe};
    progress_watch(pass_progress_on, &child);
    Message last = {0};
    last.state = convert_inputs(&path, 1, rules, output, &last.text) ? DONE : FAILED;
    tell_parent(&child, &last);
    _exit(EXIT_SUCCESS);
}

/* The last message is still WORKING if the work was cancelled or the child died. */
static Message follow_child(int pipe) {
    Message message = {WORKING, -1, {"reading"}};
    while (message.state == WORKING) {
        progress_report(message.text.message, (uint64_t)MAX(message.percent, 0),
                        message.percent < 0 ? 0 : 100);
        if (progress_cancelled())
            break;
        if (poll(&(struct pollfd){.fd = pipe, .events = POLLIN}, 1, REPORT_EVERY_MS) > 0 &&
            read(pipe, &message, sizeof message) != sizeof message)
            break;
    }
    return message;
}

static bool cannot_start(const char *path, int cause, Error *error) {
    return error_set(error, "%s: cannot start its import: %s; try 'dlperf-tui import'", path,
                     strerror(cause));
}

bool convert_in_child(const char *path, const Rules *rules, const PendingFile *output, Error *error) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return cannot_start(path, errno, error);
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    pid_t child = fork();
    int cause = errno;
    if (child >= 0)
        setpgid(child, child); /* in both, as either may run first */
    if (!child)
        detach(output);
    sigprocmask(SIG_SETMASK, &before, NULL);
    close(ends[child != 0]);
    if (!child)
        run_child(ends[1], path, rules, output);
    if (child < 0) {
        close(ends[0]);
        return cannot_start(path, cause, error);
    }

    Message last = follow_child(ends[0]);
    if (last.state == WORKING)
        kill(-child, SIGTERM);
    close(ends[0]);
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    if (last.state == FAILED)
        *error = last.text;
    else if (progress_cancelled())
        error_format(error, CANCELLED);
    else if (last.state == WORKING)
        error_format(error,
                     "%s: its import died, perhaps for lack of memory; 'dlperf-tui import' will say more",
                     path);
    return last.state == DONE;
}
