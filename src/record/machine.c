#include "record/machine.h"

#include "base/buffer.h"
#include "record/collector_path.h"
#include "record/nvml.h"
#include "record/spool_folder.h"

#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define found(...) (error_format(__VA_ARGS__), true)
#define BIND(function, library, name) ((function) = (__typeof__(function))dlsym(library, name))

enum { CUDA_STUB_LIBRARY = 34, CUDA_NO_DEVICE = 100, CUDA_DRIVER_MISMATCH = 803 };

/* Frees the path. */
static bool can_load(char *path, Error *finding) {
    bool loaded = path && dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (path)
        error_format(finding, "%s%s", loaded ? path : dlerror(),
                     loaded ? "" : "; build or install dlperf-tui again");
    free(path);
    return loaded;
}

bool probe_collector(const void *unused, Error *finding) {
    (void)unused;
    return can_load(collector_path(finding), finding);
}

bool probe_shapes(const void *unused, Error *finding) {
    (void)unused;
    char *collector = collector_path(finding);
    bool loaded = collector && can_load(shapes_library_path(collector, finding), finding);
    free(collector);
    return loaded;
}

static void *open_driver(void) {
    return dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
}

bool probe_driver(const void *unused, Error *finding) {
    (void)unused;
    void *driver = open_driver();
    int (*get_version)(int *), version = 0;
    if (!driver)
        return error_set(
            finding,
            "libcuda.so.1 was not found; install the NVIDIA driver, or start the container with --gpus all");
    int failure = BIND(get_version, driver, "cuDriverGetVersion") ? get_version(&version) : CUDA_STUB_LIBRARY;
    if (failure)
        return error_set(finding,
                         "libcuda.so.1 is a stub or is broken (code %d); take the toolkit's stubs folder off "
                         "LD_LIBRARY_PATH, or install the NVIDIA driver",
                         failure);
    return found(finding, "supports CUDA %d.%d", version / 1000, version % 1000 / 10);
}

static const char *start_remedy(int failure) {
    if (failure == CUDA_NO_DEVICE)
        return getenv("CUDA_VISIBLE_DEVICES") ? "CUDA_VISIBLE_DEVICES may hide them all"
                                              : "check that nvidia-smi lists a GPU";
    return failure == CUDA_DRIVER_MISMATCH ? "the driver's library and kernel module differ, so reboot"
                                           : "check that nvidia-smi works for this user";
}

bool probe_gpus(const void *unused, Error *finding) {
    (void)unused;
    void *driver = open_driver();
    int (*start)(unsigned), (*count_devices)(int *), (*get_name)(char *, int, int), count = 0;
    if (!driver || !BIND(start, driver, "cuInit") || !BIND(count_devices, driver, "cuDeviceGetCount") ||
        !BIND(get_name, driver, "cuDeviceGetName"))
        return error_set(finding, "none can be found without a driver; install that first");
    int failure = start(0);
    if (!failure)
        failure = count_devices(&count);
    if (failure || !count)
        return error_set(finding, "CUDA finds none (code %d); %s", failure,
                         start_remedy(failure ? failure : CUDA_NO_DEVICE));
    Buffer list = {0};
    for (int device = 0; device < count; device++) {
        char name[128] = "";
        get_name(name, sizeof name - 1, device);
        buffer_printf(&list, "%s%d: %s", device ? ", " : "", device, name);
    }
    error_format(finding, "%s", buffer_text(&list));
    array_free(&list);
    return true;
}

bool probe_cudnn(const void *unused, Error *finding) {
    (void)unused;
    void *library = dlopen("libcudnn.so.9", RTLD_LAZY | RTLD_LOCAL);
    size_t per_major = library ? 10000 : 1000, (*get_version)(void);
    if (!library)
        library = dlopen("libcudnn.so.8", RTLD_LAZY | RTLD_LOCAL);
    if (!library || !BIND(get_version, library, "cudnnGetVersion"))
        return error_set(finding,
                         "not on the loader's path, which is fine for a program that brings its own; "
                         "otherwise add its folder to LD_LIBRARY_PATH");
    size_t version = get_version();
    return found(finding, "version %zu.%zu.%zu", version / per_major, version % per_major / 100,
                 version % 100);
}

bool probe_nvml(const void *unused, Error *finding) {
    (void)unused;
    Nvml nvml;
    if (!nvml_start(&nvml, finding))
        return false;
    char version[96] = "unknown";
    unsigned count = 0;
    if (nvml.get_driver_version)
        nvml.get_driver_version(version, sizeof version);
    if (nvml.count_devices(&count) || !count)
        return error_set(finding, "it lists no GPU; check that nvidia-smi does");
    return found(finding, "driver %s, %u GPU%s", version, count, count == 1 ? "" : "s");
}

bool probe_perf_events(const void *unused, Error *finding) {
    (void)unused;
    struct perf_event_attr clock = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof clock,
                                    .config = PERF_COUNT_SW_CPU_CLOCK,
                                    .sample_period = 1000000,
                                    .disabled = true,
                                    .exclude_kernel = true,
                                    .exclude_hv = true};
    if (syscall(SYS_perf_event_open, &clock, 0, -1, -1, 0) >= 0)
        return found(finding, "this user may sample the CPU");
    return error_set(
        finding, "%s; %s", strerror(errno),
        errno == EACCES || errno == EPERM
            ? "run sysctl kernel.perf_event_paranoid=2, and give a container the PERFMON capability"
            : "use a kernel that has them, outside a sandbox");
}

/* A working driver loads the collector itself. With none, we do, which at least finds the library. */
static bool inject_collector(const void *spool, Error *finding) {
    char *path = collector_path(finding);
    if (!path)
        return false;
    setenv(SPOOL_FOLDER_VARIABLE, spool, true);
    setenv("CUDA_INJECTION64_PATH", path, true);
    void *driver = open_driver(), *collector = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    free(path);
    int (*start)(unsigned), (*inject)(void);
    if (driver && BIND(start, driver, "cuInit") && !start(0))
        return error_set(finding, "the driver did not load the collector; update the driver");
    if (collector && BIND(inject, collector, "InitializeInjection"))
        inject();
    return error_set(finding, "the collector did not start; see its own check");
}

static bool read_cupti_status(const char *spool, SpoolCupti *status) {
    char *pattern = memory_format("%s/*" SPOOL_PROCESS_SUFFIX, spool);
    glob_t paths;
    FILE *file = glob(pattern, 0, NULL, &paths) ? NULL : fopen(paths.gl_pathv[0], "re");
    SpoolProcess process;
    bool read = file && fread(&process, sizeof process, 1, file);
    if (read)
        *status = process.cupti;
    if (file)
        fclose(file);
    globfree(&paths);
    free(pattern);
    return read;
}

bool try_cupti(SpoolCupti *status, unsigned patience_s, Error *error) {
    SpoolFolder folder;
    if (!spool_folder_create(&folder, NULL, (char *[]){"doctor", NULL}, &(SpoolPlan){0}, error))
        return false;
    probe_run(inject_collector, folder.path, patience_s, error); /* its finding matters only with no status */
    bool started = read_cupti_status(folder.path, status) && status->state != SPOOL_CUPTI_UNUSED;
    spool_folder_finish(&folder, 0, 0, 0);
    spool_folder_delete(folder.path);
    free(folder.path);
    return started;
}
