#include "record/collector_path.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define COLLECTOR_FILE "libdlperf-collector.so"
#define SHAPES_FILE "libdlperf-shapes.so"

static char *find_in(const char *program_folder, const char *folder) {
    char *path = memory_format("%s/%s/" COLLECTOR_FILE, folder[0] == '/' ? "" : program_folder, folder);
    char *found = realpath(path, NULL);
    free(path);
    return found;
}

char *collector_path(Error *error) {
    if (!DLPERF_HAS_COLLECTOR) {
        error_format(error, "this build cannot record, as the CUPTI and NVTX headers were not found; "
                            "rebuild with ./dev, or with CUDA_HOME set");
        return NULL;
    }
    char *program_folder = realpath("/proc/self/exe", NULL);
    if (!program_folder) {
        error_format(error, "/proc/self/exe: cannot find this program: %s; mount /proc", strerror(errno));
        return NULL;
    }
    *strrchr(program_folder, '/') = '\0';
    char *found = find_in(program_folder, "collectors"); /* in a build tree */
    if (!found)
        found = find_in(program_folder, DLPERF_COLLECTOR_FOLDER);
    if (!found)
        error_format(error, COLLECTOR_FILE " is missing from %s (seen from %s); install dlperf-tui again",
                     DLPERF_COLLECTOR_FOLDER, program_folder);
    free(program_folder);
    return found;
}

char *shapes_library_path(const char *collector, Error *error) {
    char *path = memory_format("%.*s/" SHAPES_FILE, (int)(strrchr(collector, '/') - collector), collector);
    if (access(path, R_OK))
        error_format(error,
                     "%s is missing, so --shapes cannot work; rebuild where the cuDNN and cuBLAS headers are",
                     path);
    else if (strpbrk(path, " :"))
        error_format(
            error, "%s: LD_PRELOAD cannot hold a space or colon; install dlperf-tui in another folder", path);
    else
        return path;
    free(path);
    return NULL;
}
