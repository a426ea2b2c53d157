#include "record/nvml.h"

#include <dlfcn.h>

#define BIND(function, name) ((function) = (__typeof__(function))dlsym(library, name))

bool nvml_start(Nvml *nvml, Error *error) {
    void *library = dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL);
    *nvml = (Nvml){.is_installed = library};
    if (!library)
        return error_set(error,
                         "libnvidia-ml.so.1 was not found; it comes with the NVIDIA driver, and a container "
                         "needs the 'utility' driver capability");
    int (*initialise)(void);
    if (!BIND(initialise, "nvmlInit_v2") || !BIND(nvml->count_devices, "nvmlDeviceGetCount_v2") ||
        !BIND(nvml->get_device, "nvmlDeviceGetHandleByIndex_v2") ||
        !BIND(nvml->get_uuid, "nvmlDeviceGetUUID"))
        return error_set(error,
                         "libnvidia-ml.so.1 lacks NVML's basic functions; install the NVIDIA driver again");
    BIND(nvml->get_driver_version, "nvmlSystemGetDriverVersion");
    BIND(nvml->get_milliwatts, "nvmlDeviceGetPowerUsage");
    BIND(nvml->get_megahertz, "nvmlDeviceGetClockInfo");
    BIND(nvml->get_celsius, "nvmlDeviceGetTemperature");
    if (!BIND(nvml->get_throttle_reasons, "nvmlDeviceGetCurrentClocksEventReasons"))
        BIND(nvml->get_throttle_reasons, "nvmlDeviceGetCurrentClocksThrottleReasons");
    int failure = initialise();
    return !failure || error_set(error, "NVML did not start (code %d); check that nvidia-smi works", failure);
}
