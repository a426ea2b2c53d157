/* A test workload is a table of scenarios, of which its first argument picks one. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Unlike assert, it is never compiled out. */
#define EXPECT(condition) \
    ((condition) ? (void)0 \
                 : (fprintf(stderr, "%s:%d: expected %s\n", __FILE__, __LINE__, #condition), abort()))

typedef struct {
    const char *name;
    void (*run)(void);
} Scenario;

/* The table ends with a zeroed row. */
static inline int run_scenario(const Scenario *scenarios, int argc, char **argv) {
    for (; argc > 1 && scenarios->name; scenarios++) {
        if (!strcmp(scenarios->name, argv[1])) {
            scenarios->run();
            return 0;
        }
    }
    fprintf(stderr, "%s: no such scenario\n", argv[0]);
    return 2;
}

/* The child leaves through exit, and so runs the handlers that it inherited. */
static inline void in_forked_child(void (*run)(void)) {
    pid_t child = fork();
    if (!child) {
        run();
        exit(0);
    }
    int status;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
}
