#include "base/task.h"

#include <signal.h>
#include <time.h>

enum { FEWEST_EVENTS = 1000 };

static void *run_task(void *argument) {
    Task *task = argument;
    uselocale(task->locale);
    task->run(task->context);
    return NULL;
}

void task_start(Task *task, void (*run)(void *context), void *context, size_t events) {
    *task = (Task){run, context, .locale = uselocale(NULL)};
    if (events >= FEWEST_EVENTS) {
        /* Signals stay with the main thread, apart from faults, whose handlers restore the terminal. */
        sigset_t blocked, before;
        sigfillset(&blocked);
        for (const int *fault = (const int[]){SIGSEGV, SIGBUS, SIGFPE, SIGILL, 0}; *fault; fault++)
            sigdelset(&blocked, *fault);
        pthread_sigmask(SIG_BLOCK, &blocked, &before);
        task->running = !pthread_create(&task->thread, NULL, run_task, task);
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    }
    if (!task->running)
        run(context);
}

void task_wait(Task *task) {
    if (task->running)
        pthread_join(task->thread, NULL);
    task->running = false;
}

bool task_wait_briefly(Task *task) {
    enum { BRIEFLY_NS = 5000000, SECOND_NS = 1000000000 };
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + BRIEFLY_NS) / SECOND_NS;
    until.tv_nsec = (until.tv_nsec + BRIEFLY_NS) % SECOND_NS;
    task->running = task->running && pthread_timedjoin_np(task->thread, NULL, &until);
    return !task->running;
}

void task_abandon(Task *task) {
    if (task->running)
        pthread_detach(task->thread);
    task->running = false;
}
