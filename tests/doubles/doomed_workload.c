/* doomed-workload ENDING STEPS: threads launch kernels until they have taken STEPS between them, and the
 * process then ends abruptly, wherever the others are. Its own counts are in the mapped file "counts". */
#include "launching.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum { THREADS = 4 };

typedef struct {
    _Atomic int64_t begun, pushed, popped, flushed_kernels;
} Counts;

static Counts *counts;
static _Atomic int64_t steps_left;
static const char *ending;

static void end_process(void) {
    if (!strcmp(ending, "_exit"))
        _exit(0);
    if (!strcmp(ending, "exec"))
        execlp("true", "true", NULL);
    if (!strcmp(ending, "segfault"))
        *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 0;
    int number = (int)strtol(ending, NULL, 10);
    signal(number, SIG_DFL);
    kill(getpid(), number);
}

static void *work(void *own_counts) {
    Counts *own = own_counts;
    char name[16];
    snprintf(name, sizeof name, "thread %d", (int)(own - counts));
    for (;;) {
        own->begun++;
        dlperf_begin(name);
        own->pushed++;
        launch(name, 100);
        own->flushed_kernels = stand_in_delivered_kernels();
        if (!--steps_left)
            end_process();
        dlperf_end();
        own->popped++;
    }
    return NULL;
}

int main(int argc, char **argv) {
    EXPECT(argc == 3);
    alarm(100);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    ending = argv[1];
    steps_left = strtoll(argv[2], NULL, 10);
    int file = open("counts", O_RDWR | O_CREAT | O_TRUNC, 0600);
    EXPECT(file >= 0 && !ftruncate(file, THREADS * sizeof *counts));
    counts = mmap(NULL, THREADS * sizeof *counts, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    EXPECT(counts != MAP_FAILED);
    pthread_t thread;
    for (int i = 1; i < THREADS; i++)
        EXPECT(!pthread_create(&thread, NULL, work, &counts[i]));
    work(counts);
}
