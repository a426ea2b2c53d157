#include "record/probe.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Small enough to pass through a pipe in one piece. */
typedef struct {
    Error finding;
    bool passed;
} Answer;

static _Noreturn void answer_through(int pipe_end, Probe *probe, const void *context) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    int nowhere = open("/dev/null", O_WRONLY);
    if (nowhere >= 0)
        dup2(nowhere, STDERR_FILENO);
    Answer answer = {0};
    answer.passed = probe(context, &answer.finding);
    _exit(write(pipe_end, &answer, sizeof answer) != sizeof answer);
}

ProbeOutcome probe_run(Probe *probe, const void *context, unsigned patience_s, Error *finding) {
    int ends[2] = {-1, -1}, status = 0;
    pid_t child = pipe2(ends, O_CLOEXEC) ? -1 : fork();
    if (!child)
        answer_through(ends[1], probe, context);
    if (child < 0)
        error_format(finding, "cannot start the check: %s; check the limits with ulimit -a", strerror(errno));
    close(ends[1]);
    Answer answer;
    bool hung = child > 0 && !poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, (int)patience_s * 1000);
    bool answered = child > 0 && !hung && read(ends[0], &answer, sizeof answer) == sizeof answer;
    close(ends[0]);
    if (child < 0)
        return PROBE_FAILED;
    if (hung) { /* and not waited for, as it may be stuck inside the driver */
        kill(child, SIGKILL);
        error_format(finding, "the check got no answer in %u s", patience_s);
        return PROBE_HUNG;
    }
    waitpid(child, &status, 0);
    if (!answered) {
        error_format(finding, "the check crashed (%s)",
                     WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited");
        return PROBE_CRASHED;
    }
    *finding = answer.finding;
    return answer.passed ? PROBE_PASSED : PROBE_FAILED;
}
