/* The stand-in libnvidia-ml. It lists the stand-in driver's GPUs in the other order. Once "heat" exists,
 * the driver's GPU 0 is hot and throttled for two polls, and after two more "heat-is-over" is made.
 * STAND_IN_NVML is "refuse", "crash" or "hang" for those faults. */
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

enum { NOT_SUPPORTED = 3, DRIVER_NOT_LOADED = 9, IDLE = 0x1, SOFTWARE_THERMAL_SLOWDOWN = 0x20 };

static const char *const uuids[] = {"GPU-b0b1b2b3-b4b5-b6b7-b8b9-babbbcbdbebf",
                                    "GPU-a0a1a2a3-a4a5-a6a7-a8a9-aaabacadaeaf"};
static int polls_since_heat;

static bool is_hot(const char *device) {
    return device == uuids[1] && (polls_since_heat == 1 || polls_since_heat == 2);
}

int nvmlInit_v2(void) {
    const char *fault = getenv("STAND_IN_NVML");
    if (fault && !strcmp(fault, "crash"))
        raise(SIGKILL);
    while (fault && !strcmp(fault, "hang"))
        pause();
    return fault ? DRIVER_NOT_LOADED : 0;
}

int nvmlSystemGetDriverVersion(char *version, unsigned size) {
    snprintf(version, size, "stand-in");
    return 0;
}

int nvmlDeviceGetCount_v2(unsigned *count) {
    *count = 2;
    return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, const char **device) {
    *device = uuids[index];
    return 0;
}

int nvmlDeviceGetUUID(const char *device, char *uuid, unsigned size) {
    snprintf(uuid, size, "%s", device);
    return 0;
}

/* The first question of each poll. */
int nvmlDeviceGetPowerUsage(const char *device, unsigned *milliwatts) {
    if (device == uuids[0] && !access("heat", F_OK) && ++polls_since_heat == 4)
        mkdir("heat-is-over", 0700);
    *milliwatts = is_hot(device) ? 412345 : device == uuids[0] ? 700000 : 90000;
    return 0;
}

int nvmlDeviceGetClockInfo(const char *device, int clock, unsigned *megahertz) {
    return NOT_SUPPORTED;
}

int nvmlDeviceGetTemperature(const char *device, int sensor, unsigned *celsius) {
    *celsius = is_hot(device) ? 88 : 40;
    return 0;
}

/* Under its older name. */
int nvmlDeviceGetCurrentClocksThrottleReasons(const char *device, unsigned long long *reasons) {
    *reasons = is_hot(device) ? SOFTWARE_THERMAL_SLOWDOWN : IDLE;
    return 0;
}
