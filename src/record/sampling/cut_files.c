#include "record/sampling/cut_files.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

static struct sigaction previous;
static uintptr_t page_size;
static _Thread_local bool is_forgiven;

static void replace_page(int number, siginfo_t *fault, void *context) {
    (void)context;
    void *page = (void *)((uintptr_t)fault->si_addr & ~(page_size - 1));
    if (is_forgiven && fault->si_code == BUS_ADRERR &&
        mmap(page, page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == page)
        return;
    sigaction(number, &previous, NULL);
    raise(number);
}

void cut_files_read_as_zeros(void) {
    page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    is_forgiven = true;
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = replace_page, .sa_flags = SA_SIGINFO}, &previous);
    sigset_t bus;
    sigemptyset(&bus);
    sigaddset(&bus, SIGBUS);
    pthread_sigmask(SIG_UNBLOCK, &bus, NULL);
}

void cut_files_restore(void) {
    sigaction(SIGBUS, &previous, NULL);
}
