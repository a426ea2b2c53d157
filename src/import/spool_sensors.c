#include "import/spool_sensors.h"

#include "base/system.h"
#include "import/spool_clock.h"

#include <stdio.h>
#include <string.h>

enum { THROTTLE_TRACK = -2 };
/* A shorter run may simply be over before NVML has started. */
#define NVML_START_NS INT64_C(3000000000)

/* NVML's other reasons, such as an idle GPU or a clock that the user set, are no throttling. */
static const struct {
    uint32_t bits;
    const char *name;
} throttles[] = {
    {0x20 | 0x40, "Throttled: too hot"},
    {0x80, "Throttled: power brake"},
    {0x08, "Throttled: hardware slowdown"},
    {0x04, "Throttled: power cap"},
};

typedef struct {
    uint32_t device, process;
    SpoolReading last; /* its time is the trace's; 0 before the first */
    Event throttle;    /* the span that is open, if it has a name */
} Gpu;

typedef ARRAY(Gpu) GpuArray;

static Gpu *find_gpu(GpuArray *gpus, const Trace *trace, const char *uuid) {
    array_each (gpu, gpus)
        if (!strcmp(trace_text(trace, trace->devices.items[gpu->device].uuid), uuid))
            return gpu;
    return NULL;
}

static GpuArray gpus_with_streams(const Trace *trace) {
    GpuArray gpus = {0};
    array_each (track, &trace->tracks) {
        StringId uuid = track->device == NO_ID ? 0 : trace->devices.items[track->device].uuid;
        if (uuid && !find_gpu(&gpus, trace, trace_text(trace, uuid)))
            array_push(&gpus, (Gpu){.device = track->device, .process = track->process});
    }
    return gpus;
}

static StringId throttle_name(Trace *trace, uint32_t reasons) {
    for (size_t i = 0; i < LENGTH(throttles) && reasons != SPOOL_NO_READING; i++)
        if (reasons & throttles[i].bits)
            return trace_string(trace, throttles[i].name);
    return 0;
}

static void change_throttle(Gpu *gpu, Trace *trace, StringId name, int64_t time) {
    if (name == gpu->throttle.name)
        return;
    if (gpu->throttle.name && time > gpu->throttle.start) {
        gpu->throttle.end = time;
        gpu->throttle.track = trace_stream(trace, gpu->process, gpu->device, 0, THROTTLE_TRACK);
        trace->tracks.items[gpu->throttle.track].name = trace_string(trace, "Throttling");
        trace_add(trace, gpu->throttle);
        trace_anomaly(
            trace, "gpu-throttled", 1,
            "A GPU lowered its clock (first: %s), so its kernels ran slower than they can; check its "
            "cooling and power limit with nvidia-smi -q -d PERFORMANCE.",
            strchr(trace_text(trace, gpu->throttle.name), ' ') + 1);
    }
    gpu->throttle = (Event){.start = time, .name = name, .kind = EVENT_GPU_RANGE};
}

static void sample(Trace *trace, CounterKind kind, const Gpu *gpu, int64_t time, uint32_t value) {
    if (value != SPOOL_NO_READING)
        trace_sample(trace, trace_counter(trace, kind, gpu->device), time, value);
}

/* A reading holds until the next, so only then is it known whether it reaches into the period. */
static void use_last_reading(Gpu *gpu, Trace *trace, SensorPeriod period, int64_t until) {
    if (!gpu->last.time || until <= period.start)
        return;
    int64_t time = MAX(gpu->last.time, period.start);
    sample(trace, COUNTER_POWER, gpu, time, gpu->last.milliwatts);
    sample(trace, COUNTER_CLOCK, gpu, time, gpu->last.megahertz);
    sample(trace, COUNTER_TEMPERATURE, gpu, time, gpu->last.celsius);
    change_throttle(gpu, trace, throttle_name(trace, gpu->last.throttle_reasons), time);
}

static void read_readings(FILE *file, GpuArray *gpus, Trace *trace, SensorPeriod period) {
    for (SpoolReading reading; fread(&reading, sizeof reading, 1, file);) {
        reading.uuid[sizeof reading.uuid - 1] = '\0';
        Gpu *gpu = find_gpu(gpus, trace, reading.uuid);
        if (!gpu || reading.time <= 0 || reading.time >= SPOOL_TIME_LIMIT)
            continue;
        reading.time += period.to_wall_clock;
        if (reading.time <= gpu->last.time || reading.time > period.end)
            continue;
        use_last_reading(gpu, trace, period, reading.time);
        gpu->last = reading;
    }
    array_each (gpu, gpus) {
        use_last_reading(gpu, trace, period, period.end);
        change_throttle(gpu, trace, 0, period.end);
    }
}

void sensors_read(const char *folder, Trace *trace, SensorPeriod period) {
    char *path = memory_format("%s/" SPOOL_SENSOR_FILE, folder);
    FILE *file = open_to_read(path);
    free(path);
    if (!file)
        return;
    GpuArray gpus = gpus_with_streams(trace);
    SpoolSensors header;
    if (!fread(&header, sizeof header, 1, file))
        snprintf(header.failure, sizeof header.failure, "%s",
                 period.end - period.start > NVML_START_NS
                     ? "NVML did not answer; check that nvidia-smi works"
                     : "");
    if (gpus.count) {
        trace_anomaly(trace, "no-gpu-sensors", header.failure[0] != '\0',
                      "Power, clock and temperature readings are missing: %.*s.", (int)sizeof header.failure,
                      header.failure);
        read_readings(file, &gpus, trace, period);
    }
    array_free(&gpus);
    fclose(file);
}
