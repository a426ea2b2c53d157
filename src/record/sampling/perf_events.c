#include "record/sampling/perf_events.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    LARGEST_RING = 8 << 20,
    SMALLEST_RING = 128 << 10,
    USUAL_RING_LIMIT = 512 << 10,
    ALL_RINGS = 64 << 20
};

static int open_event(struct perf_event_attr *attributes, int cpu) {
    attributes->size = sizeof *attributes;
    attributes->inherit = attributes->disabled = attributes->enable_on_exec = attributes->exclude_hv = 1;
    return (int)syscall(SYS_perf_event_open, attributes, 0, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

/* Returns 0 or an errno. */
static int open_clocks(PerfEvents *events, int64_t period_ns) {
    struct perf_event_attr clock = {
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = (uint64_t)period_ns,
        .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .sample_regs_user = SAMPLED_REGISTERS,
        .sample_stack_user = SAMPLED_STACK_BYTES,
        .sample_id_all = 1,
        .mmap = 1,
        .comm = 1,
        .comm_exec = 1,
        .task = 1,
        .context_switch = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
        .wakeup_events = 1, /* a Python stack must be read at once */
    };
    for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF); cpu++) {
        int descriptor = open_event(&clock, cpu);
        if (descriptor < 0 && (errno == EACCES || errno == EPERM) && !clock.exclude_kernel) {
            clock.exclude_kernel = 1;
            descriptor = open_event(&clock, cpu);
        }
        if (descriptor >= 0)
            array_push(&events->descriptors, descriptor);
        else if (errno != ENODEV) /* an offline CPU */
            return errno;
    }
    events->has_kernel_time = !clock.exclude_kernel;
    return events->descriptors.count ? 0 : ENODEV;
}

static void unmap_rings(PerfEvents *events) {
    array_each (ring, &events->rings)
        munmap(ring->control, (size_t)(ring->data - (const uint8_t *)ring->control) + ring->size);
    events->rings.count = 0;
}

static bool map_rings(PerfEvents *events, size_t size) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    array_each (descriptor, &events->descriptors) {
        void *start = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, *descriptor, 0);
        if (start == MAP_FAILED) {
            unmap_rings(events);
            return false;
        }
        array_push(&events->rings, (PerfRing){start, (const uint8_t *)start + page, size});
    }
    return true;
}

static long paranoia(void) {
    char line[32] = "";
    FILE *file = fopen("/proc/sys/kernel/perf_event_paranoid", "re");
    if (!file)
        return 0;
    long level = fgets(line, sizeof line, file) ? strtol(line, NULL, 10) : 0;
    fclose(file);
    return level;
}

static bool explain_refusal(int cause, Error *error) {
    static const char container[] =
        "start the container with 'docker run --cap-add PERFMON' (SYS_ADMIN before Linux 5.8), or in "
        "Kubernetes add PERFMON to securityContext.capabilities";
    if (cause == EACCES && paranoia() > 2)
        return error_set(error,
                         "kernel.perf_event_paranoid is %ld; run 'sudo sysctl kernel.perf_event_paranoid=2' "
                         "on the host",
                         paranoia());
    if (cause == EACCES || cause == EPERM)
        return error_set(error,
                         "perf events are forbidden here; %s; on the host, kernel.perf_event_paranoid must "
                         "be 2 or less",
                         container);
    return error_set(error, "perf_event_open failed (%s); %s", strerror(cause),
                     cause == EMFILE ? "raise ulimit -n above the number of CPUs"
                                     : "use a kernel with perf events, which sandboxes such as gVisor lack");
}

static void open_hardware(PerfEvents *events) {
    static const uint64_t configs[HARDWARE_COUNT] = {
        PERF_COUNT_HW_CPU_CYCLES,   PERF_COUNT_HW_INSTRUCTIONS,        PERF_COUNT_HW_CACHE_REFERENCES,
        PERF_COUNT_HW_CACHE_MISSES, PERF_COUNT_HW_BRANCH_INSTRUCTIONS, PERF_COUNT_HW_BRANCH_MISSES};
    for (int i = 0; i < HARDWARE_COUNT; i++) {
        struct perf_event_attr counter = {.type = PERF_TYPE_HARDWARE,
                                          .config = configs[i],
                                          .exclude_kernel = 1,
                                          .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                         PERF_FORMAT_TOTAL_TIME_RUNNING};
        events->hardware[i] = open_event(&counter, -1);
    }
}

bool perf_events_open(PerfEvents *events, int64_t period_ns, Error *error) {
    *events = (PerfEvents){0};
    memset(events->hardware, -1, sizeof events->hardware);
    int failure = open_clocks(events, period_ns);
    if (failure)
        return explain_refusal(failure, error);
    size_t size = LARGEST_RING;
    while (size > USUAL_RING_LIMIT && size * events->descriptors.count > ALL_RINGS)
        size /= 2;
    while (size >= SMALLEST_RING && !map_rings(events, size))
        size /= 2;
    if (!events->rings.count)
        return error_set(error, "too little memory may be locked for them; raise ulimit -l or "
                                "kernel.perf_event_mlock_kb, or stop other profilers");
    open_hardware(events);
    return true;
}

void perf_events_stop_sampling(const PerfEvents *events) {
    array_each (descriptor, &events->descriptors)
        ioctl(*descriptor, PERF_EVENT_IOC_DISABLE, 0);
}

/* A processor with too few counters takes turns, so each count is scaled to the whole time. */
void perf_events_read_hardware(const PerfEvents *events, int64_t counts[HARDWARE_COUNT]) {
    for (int i = 0; i < HARDWARE_COUNT; i++) {
        struct {
            uint64_t count, enabled_ns, running_ns;
        } reading;
        bool counted = events->hardware[i] >= 0 &&
                       read(events->hardware[i], &reading, sizeof reading) == sizeof reading &&
                       reading.running_ns;
        counts[i] =
            counted
                ? (int64_t)((double)reading.count * (double)reading.enabled_ns / (double)reading.running_ns)
                : 0;
    }
}

void perf_events_close(PerfEvents *events) {
    unmap_rings(events);
    array_free(&events->rings);
    array_each (descriptor, &events->descriptors)
        close(*descriptor);
    array_free(&events->descriptors);
    for (int i = 0; i < HARDWARE_COUNT; i++)
        if (events->hardware[i] >= 0)
            close(events->hardware[i]);
}
