#include "record/sensors.h"

#include "base/array.h"
#include "base/progress.h"
#include "record/nvml.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PERIOD_US = 100000, SHARE_OF_SPOOL = 8, STOP_POLLS = 2000, STOP_POLL_US = 500 };

typedef struct {
    NvmlDevice *device;
    SpoolReading last;
} Gpu;

typedef ARRAY(Gpu) GpuArray;

static bool write_header(int file, const char *failure) {
    SpoolSensors header = {0};
    snprintf(header.failure, sizeof header.failure, "%.255s", failure);
    return pwrite(file, &header, sizeof header, 0) == sizeof header;
}

static GpuArray list_gpus(const Nvml *nvml) {
    GpuArray gpus = {0};
    unsigned count = 0;
    nvml->count_devices(&count);
    for (unsigned i = 0; i < count; i++) {
        Gpu gpu = {0};
        if (!nvml->get_device(i, &gpu.device) &&
            !nvml->get_uuid(gpu.device, gpu.last.uuid, sizeof gpu.last.uuid))
            array_push(&gpus, gpu);
    }
    return gpus;
}

/* False if nothing has changed since the last reading. */
static bool take_reading(const Nvml *nvml, Gpu *gpu) {
    SpoolReading now = gpu->last;
    unsigned long long reasons = 0;
    if (!nvml->get_milliwatts || nvml->get_milliwatts(gpu->device, &now.milliwatts))
        now.milliwatts = SPOOL_NO_READING;
    if (!nvml->get_megahertz || nvml->get_megahertz(gpu->device, NVML_SM_CLOCK, &now.megahertz))
        now.megahertz = SPOOL_NO_READING;
    if (!nvml->get_celsius || nvml->get_celsius(gpu->device, NVML_DIE_SENSOR, &now.celsius))
        now.celsius = SPOOL_NO_READING;
    bool has_reasons = nvml->get_throttle_reasons && !nvml->get_throttle_reasons(gpu->device, &reasons);
    now.throttle_reasons = has_reasons ? (uint32_t)reasons : SPOOL_NO_READING;
    if (gpu->last.time && !memcmp(&now, &gpu->last, sizeof now))
        return false;
    gpu->last = now;
    gpu->last.time = monotonic_ns();
    return true;
}

/* Returns why it stopped. */
static const char *poll_gpus(const Nvml *nvml, GpuArray *gpus, const SpoolRun *run, int file) {
    int64_t first_needed = run->header.start_ns + run->plan.delay_ns - PERIOD_US * INT64_C(2000);
    for (off_t size = sizeof(SpoolSensors);; usleep(PERIOD_US)) {
        array_each (gpu, gpus) {
            if (monotonic_ns() < first_needed || !take_reading(nvml, gpu))
                continue;
            if (run->plan.max_bytes && size > run->plan.max_bytes / SHARE_OF_SPOOL)
                return "they stopped at their share of --max-size; raise it";
            if (pwrite(file, &gpu->last, sizeof gpu->last, size) != sizeof gpu->last)
                return "they could not be written; point --spool-dir at a local folder with room";
            size += sizeof gpu->last;
        }
    }
}

static void run_poller(const SpoolFolder *folder) {
    /* Whoever reads our output must not wait for this process, nor hear from NVML. */
    int nowhere = open("/dev/null", O_RDWR);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO && nowhere >= 0; stream++)
        dup2(nowhere, stream);
    signal(SIGXFSZ, SIG_IGN);
    char *path = memory_format("%s/" SPOOL_SENSOR_FILE, folder->path);
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL, 0600);
    free(path);
    Nvml nvml;
    Error error;
    if (file < 0)
        return;
    if (!nvml_start(&nvml, &error)) {
        write_header(file, nvml.is_installed || folder->run.has_driver ? error.message : "");
        return;
    }
    GpuArray gpus = list_gpus(&nvml);
    if (write_header(file, ""))
        write_header(file, poll_gpus(&nvml, &gpus, &folder->run, file));
    array_free(&gpus);
}

pid_t sensors_start(const SpoolFolder *folder) {
    pid_t launcher = getpid(), poller = fork();
    if (poller)
        return MAX(poller, 0);
    if (!prctl(PR_SET_PDEATHSIG, SIGKILL) && getppid() == launcher)
        run_poller(folder);
    _exit(0);
}

/* A process that is stuck inside the driver cannot be killed, and must not hold up the profile. */
void sensors_stop(pid_t poller) {
    if (!poller)
        return;
    kill(poller, SIGKILL);
    for (int i = 0; i < STOP_POLLS && !waitpid(poller, NULL, WNOHANG); i++)
        usleep(STOP_POLL_US);
}
