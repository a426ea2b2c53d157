/* The few functions of NVML that we use. It comes with the driver and is loaded at run time, so they are
 * declared here and the program builds without NVIDIA's headers. Each returns 0 on success. */
#pragma once

#include "base/error.h"

enum { NVML_SM_CLOCK = 1, NVML_DIE_SENSOR = 0 };

typedef struct NvmlDevice NvmlDevice;

typedef struct {
    int (*count_devices)(unsigned *count);
    int (*get_device)(unsigned index, NvmlDevice **device);
    int (*get_uuid)(NvmlDevice *device, char *uuid, unsigned size);
    /* Each of these is NULL if this NVML lacks it. */
    int (*get_driver_version)(char *version, unsigned size);
    int (*get_milliwatts)(NvmlDevice *device, unsigned *milliwatts);
    int (*get_megahertz)(NvmlDevice *device, int clock, unsigned *megahertz);
    int (*get_celsius)(NvmlDevice *device, int sensor, unsigned *celsius);
    int (*get_throttle_reasons)(NvmlDevice *device, unsigned long long *reasons);
    bool is_installed;
} Nvml;

/* For child processes only, as a broken driver can hang or crash its caller. */
bool nvml_start(Nvml *nvml, Error *error);
