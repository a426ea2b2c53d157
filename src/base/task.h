/* Runs one function beside its caller, on a second core where there is one. The function must not report
 * progress, and results must not depend on when it runs between the start and the wait. */
#pragma once

#include <locale.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    void (*run)(void *context);
    void *context;
    locale_t locale;
    pthread_t thread;
    bool running;
} Task;

/* With too few `events` to repay a thread, or if none can be made, it runs before this returns. */
void task_start(Task *task, void (*run)(void *context), void *context, size_t events);
/* Does nothing for a zeroed task, or one that has been waited for. */
void task_wait(Task *task);
/* Waits a few milliseconds at most. Returns whether the task is over. */
bool task_wait_briefly(Task *task);
/* Instead of waiting. The task and its context must last until its function has returned. */
void task_abandon(Task *task);
