#include "record/environment.h"

#include "dlperf/spool.h"
#include "record/python_hook.h"

#include <string.h>
#include <unistd.h>

/* The lowest levels at which the libraries put NVTX ranges around their compute calls. */
static const char *const library_ranges[][2] = {
    {"CUDNN_NVTX_LEVEL", "1"}, {"CUBLAS_NVTX_LEVEL", "2"}, {"CUBLASLT_NVTX_LEVEL", "1"}};

static bool is_overridden(const Environment *ours, size_t count, const char *entry) {
    size_t length = strcspn(entry, "=") + 1;
    for (size_t i = 0; i < count; i++)
        if (!strncmp(ours->items[i], entry, length))
            return true;
    return false;
}

Environment workload_environment(const Libraries *libraries, const char *spool) {
    Environment environment = {0};
    array_push(&environment, memory_format("CUDA_INJECTION64_PATH=%s", libraries->collector));
    array_push(&environment, memory_format("NVTX_INJECTION64_PATH=%s", libraries->collector));
    array_push(&environment, memory_format("INTEL_LIBITTNOTIFY64=%s", libraries->collector));
    /* At oneDNN's default level each worker thread repeats the task, which would count it many times. */
    if (!getenv("ONEDNN_ITT_TASK_LEVEL") && !getenv("DNNL_ITT_TASK_LEVEL"))
        array_push(&environment, memory_copy_string("DNNL_ITT_TASK_LEVEL=1"));
    array_push(&environment, memory_format(SPOOL_FOLDER_VARIABLE "=%s", spool));
    for (size_t i = 0; i < LENGTH(library_ranges); i++)
        if (!getenv(library_ranges[i][0]))
            array_push(&environment, memory_format("%s=%s", library_ranges[i][0],
                                                   libraries->quiet ? "0" : library_ranges[i][1]));
    /* After the user's own, since a sanitizer's runtime must come first. */
    const char *preloaded = getenv("LD_PRELOAD");
    if (libraries->shapes)
        array_push(&environment, memory_format("LD_PRELOAD=%s%s%s", preloaded ? preloaded : "",
                                               preloaded ? ":" : "", libraries->shapes));
    python_hook_add(&environment, libraries->collector, libraries->python);
    size_t ours = environment.count;
    for (char **entry = environ; entry && *entry; entry++)
        if (!is_overridden(&environment, ours, *entry))
            array_push(&environment, memory_copy_string(*entry));
    array_push(&environment, NULL);
    return environment;
}

void environment_free(Environment *environment) {
    array_each (entry, environment)
        free(*entry);
    array_free(environment);
}
