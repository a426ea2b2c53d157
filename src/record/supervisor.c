/* A process cannot tell whether kill was aimed at it or at its group, yet a second SIGINT would cut short
 * the workload's clean-up. So an idle `cat`, the witness, shares our group with those signals blocked: one
 * that is pending there too went to the group, and the workload already has it. */
#include "record/supervisor.h"

#include "base/memory.h"
#include "base/system.h"
#include "base/text.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Schedulers signal a job's processes one by one, so the witness may be a little behind us. */
enum { WITNESS_POLLS = 25, WITNESS_POLL_NS = 2000000 };

static const int forwarded_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

/* The witness ends when its input closes, so it cannot outlive us. */
static void start_witness(Supervisor *supervisor) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    char *const command[] = {"cat", NULL}, *const no_environment[] = {NULL};
    if (posix_spawn(&supervisor->witness, "/bin/cat", &actions, NULL, command, no_environment) &&
        posix_spawnp(&supervisor->witness, "cat", &actions, NULL, command, no_environment)) {
        supervisor->witness = 0;
        close(ends[1]);
    }
    supervisor->witness_input = ends[1];
    posix_spawn_file_actions_destroy(&actions);
    close(ends[0]);
}

static void stop_witness(Supervisor *supervisor) {
    if (!supervisor->witness)
        return;
    kill(supervisor->witness, SIGKILL);
    waitpid(supervisor->witness, NULL, 0);
    close(supervisor->witness_input);
    supervisor->witness = 0;
}

static bool is_pending(pid_t process, int number) {
    char line[256];
    snprintf(line, sizeof line, "/proc/%d/status", (int)process);
    FILE *status = fopen(line, "re");
    if (!status)
        return false;
    const char *mask = NULL;
    while (!mask && fgets(line, sizeof line, status))
        mask = text_after(line, "ShdPnd:");
    fclose(status);
    return mask && strtoull(mask, NULL, 16) >> (number - 1) & 1;
}

static void discard_pending(const sigset_t *signals) {
    while (sigtimedwait(signals, NULL, &(struct timespec){0}) > 0)
        continue;
}

static bool went_to_group(Supervisor *supervisor, const siginfo_t *received) {
    bool witnessed = false;
    for (int i = 0; supervisor->witness && i < WITNESS_POLLS && !witnessed; i++) {
        witnessed = is_pending(supervisor->witness, received->si_signo);
        if (!witnessed)
            nanosleep(&(struct timespec){.tv_nsec = WITNESS_POLL_NS}, NULL);
    }
    /* The terminal's keys always go to the group. Its hang-up may go to a session leader alone. */
    return witnessed || (received->si_code == SI_KERNEL && received->si_signo != SIGHUP);
}

static void discard_one(int number) {
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    discard_pending(&one);
}

/* A signal stays pending, so a witness serves once. */
static void replace_witness(Supervisor *supervisor) {
    stop_witness(supervisor);
    start_witness(supervisor);
}

static void forward(Supervisor *supervisor, const siginfo_t *received, pid_t workload) {
    if (getpgid(workload) != getpgrp() || !went_to_group(supervisor, received)) {
        kill(workload, received->si_signo);
        return;
    }
    for (size_t i = 0; supervisor->witness && i < LENGTH(forwarded_signals); i++)
        if (is_pending(supervisor->witness, forwarded_signals[i]))
            discard_one(forwarded_signals[i]); /* the workload has these too */
    replace_witness(supervisor);
}

void supervisor_init(Supervisor *supervisor) {
    *supervisor = (Supervisor){.watched = heeded_signals(forwarded_signals, LENGTH(forwarded_signals))};
    sigaddset(&supervisor->watched, SIGCHLD);
    sigprocmask(SIG_BLOCK, &supervisor->watched, &supervisor->previous_mask);
    /* If it were ignored, the workload's status would be thrown away. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &supervisor->previous_child_action);
}

void supervisor_prepare(Supervisor *supervisor) {
    start_witness(supervisor);
}

int supervisor_spawn(Supervisor *supervisor, char *const *command, char *const *environment,
                     pid_t *workload) {
    /* What came before the workload existed must be forwarded, whoever else received it. */
    sigset_t early;
    sigpending(&early);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &supervisor->previous_mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    int failure = posix_spawnp(workload, command[0], NULL, &attributes, command, environment);
    posix_spawnattr_destroy(&attributes);
    for (size_t i = 0; !failure && i < LENGTH(forwarded_signals); i++) {
        if (!sigismember(&early, forwarded_signals[i]))
            continue;
        discard_one(forwarded_signals[i]);
        kill(*workload, forwarded_signals[i]);
        replace_witness(supervisor);
    }
    return failure;
}

int supervisor_wait(Supervisor *supervisor, pid_t workload) {
    int status = 0;
    while (!waitpid(workload, &status, WNOHANG)) {
        siginfo_t received;
        if (sigwaitinfo(&supervisor->watched, &received) > 0 && received.si_signo != SIGCHLD)
            forward(supervisor, &received, workload);
    }
    return status;
}

void supervisor_finish(Supervisor *supervisor) {
    stop_witness(supervisor);
    discard_pending(&supervisor->watched); /* the signal that ended the workload must not end us too */
    sigaction(SIGCHLD, &supervisor->previous_child_action, NULL);
    sigprocmask(SIG_SETMASK, &supervisor->previous_mask, NULL);
}
