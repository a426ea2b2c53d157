/* A program to sample, built with plain -O2 -g: sampled-workload SCENARIO MS [ARGUMENT...]. */
#include "burn.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static int64_t unit_ms;
static volatile int calls; /* counted after the work, so that no call is a tail call and no two are merged */

#define BURNER(name, units) \
    static __attribute__((noinline)) void name(void) { \
        burn((units)*unit_ms); \
        calls += __LINE__; \
    }

BURNER(three_parts, 3)
BURNER(one_part, 1)
BURNER(in_thread, 1)
BURNER(in_child, 1)
BURNER(in_handler, 1)

static void *run_thread(void *unused) {
    pthread_setname_np(pthread_self(), "worker");
    in_thread();
    return unused;
}

static int run_family(void) {
    pid_t child = fork();
    if (!child) {
        in_child();
        _exit(0);
    }
    pthread_t thread;
    if (child < 0 || pthread_create(&thread, NULL, run_thread, NULL))
        return 1;
    one_part();
    return pthread_join(thread, NULL) || waitpid(child, NULL, 0) != child;
}

static void handle(int number) {
    in_handler();
    calls += number;
}

/* The sampler maps each library once it has read the record of its loading. */
static int wait_for_sampler(const char *library) {
    char line[4352];
    int is_mapped = 0;
    for (int polls = 0; !is_mapped && polls < 6000; polls++, usleep(10000)) {
        snprintf(line, sizeof line, "/proc/%d/maps", (int)getppid());
        FILE *maps = fopen(line, "re");
        if (!maps)
            break;
        while (fgets(line, sizeof line, maps))
            is_mapped |= strstr(line, basename(library)) != NULL;
        fclose(maps);
    }
    return is_mapped;
}

/* Each library is unloaded before the next, which then usually lands at the same address. */
static int run_plugins(char **paths_and_functions, int is_deleted) {
    for (char **word = paths_and_functions; word[0] && word[1]; word += 2) {
        void *library = dlopen(word[0], RTLD_NOW), *symbol = library ? dlsym(library, word[1]) : NULL;
        void (*function)(int64_t);
        if (!symbol)
            return 1;
        memcpy(&function, &symbol, sizeof symbol);
        function(unit_ms);
        if (dlclose(library) || (is_deleted && (!wait_for_sampler(word[0]) || unlink(word[0]))))
            return 1;
    }
    return 0;
}

/* The sampler is held, so that it comes to the library's samples only once the file is empty. */
static int run_truncated(char **path_and_function) {
    int failed = !dlopen(path_and_function[0], RTLD_NOW) || !wait_for_sampler(path_and_function[0]) ||
                 kill(getppid(), SIGSTOP) || run_plugins(path_and_function, 0) ||
                 truncate(path_and_function[0], 0);
    kill(getppid(), SIGCONT);
    _exit(failed); /* the library's destructors are gone */
}

/* Runs a command as a container does that forbids perf events. 77 if that cannot be arranged. */
static int run_forbidden(char **command) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
        return 77;
    execv(command[0], command);
    return 1;
}

int main(int argc, char **argv) {
    if (argc < 3)
        return 2;
    unit_ms = strtol(argv[2], NULL, 10);
    if (!strcmp(argv[1], "family"))
        return run_family();
    if (!strcmp(argv[1], "unloaded") || !strcmp(argv[1], "deleted"))
        return run_plugins(argv + 3, !strcmp(argv[1], "deleted"));
    if (!strcmp(argv[1], "truncated"))
        return run_truncated(argv + 3);
    if (!strcmp(argv[1], "forbidden"))
        return run_forbidden(argv + 3);
    if (!strcmp(argv[1], "signal"))
        return signal(SIGUSR1, handle) == SIG_ERR || raise(SIGUSR1);
    /* In turns, so that whatever is lost is lost from both. */
    for (long round = argc > 3 ? strtol(argv[3], NULL, 10) : 1; round > 0; round--) {
        three_parts();
        one_part();
    }
    return 0;
}
