#include "core/run_file.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static SpoolRun unlimited, *run = &unlimited;

void run_file_map(const char *folder) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" SPOOL_RUN_FILE, folder);
    int descriptor = open(path, O_RDWR | O_CLOEXEC);
    if (descriptor < 0)
        return;
    struct stat status;
    if (!fstat(descriptor, &status) && status.st_size >= (off_t)sizeof *run) {
        SpoolRun *mapped = mmap(NULL, sizeof *run, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
        if (mapped != MAP_FAILED && mapped->header.version == SPOOL_VERSION)
            run = mapped;
    }
    close(descriptor);
}

const SpoolRun *run_file(void) {
    return run;
}

bool run_file_claim(size_t bytes) {
    return !run->plan.max_bytes ||
           __atomic_add_fetch(&run->claimed_bytes, bytes, __ATOMIC_RELAXED) <= (uint64_t)run->plan.max_bytes;
}
