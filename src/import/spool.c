/* Reads a spool folder: that of a finished run, of a launcher that was killed, or of a job still running. */
#include "base/buffer.h"
#include "base/system.h"
#include "import/import.h"
#include "import/spool_cupti.h"
#include "import/spool_gaps.h"
#include "import/spool_nvtx.h"
#include "import/spool_pauses.h"
#include "import/spool_python.h"
#include "import/spool_samples.h"
#include "import/spool_sensors.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define SECOND_NS INT64_C(1000000000)
/* How far outside the run an event may lie: GPU times are interpolated, children can outlive the workload,
 * and other machines' clocks are not ours. */
#define SLACK_NS (3600 * SECOND_NS)
#define LONGEST_RUN_NS (100 * 86400 * SECOND_NS)

typedef struct {
    char *path;
    SpoolProcess process;
} ProcessEntry;

typedef struct {
    Trace *trace;
    const char *path;
    SpoolRun run;
    bool has_run;
    ARRAY(ProcessEntry) entries;
    SpoolGaps gaps;
    MemoryChanges memory;
    Pauses pauses;
} Folder;

static int is_process_file(const struct dirent *entry) {
    const char *suffix = strrchr(entry->d_name, '.');
    return suffix && !strcmp(suffix, SPOOL_PROCESS_SUFFIX);
}

static void count_damage(Folder *folder, int64_t parts) {
    trace_anomaly(folder->trace, "damaged-spool", parts, "Damaged parts of the recording were left out.");
    folder->trace->run.complete &= !parts;
}

/* Reads up to `limit` bytes from the start of a file. False, with errno set, if it cannot be opened. */
static bool read_start(const char *path, size_t limit, Buffer *content) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    array_reserve(content, limit);
    ssize_t received = read(descriptor, content->items, limit);
    content->count = (size_t)MAX(received, 0);
    close(descriptor);
    return true;
}

static bool starts_with_magic(const Buffer *content, const char *magic) {
    return content->count > strlen(magic) && !memcmp(content->items, magic, strlen(magic) + 1);
}

static bool has_magic(const char *folder, const char *name, const char *magic) {
    char *path = memory_format("%s/%s", folder, name);
    Buffer content = {0};
    bool matches = read_start(path, sizeof(SpoolHeader), &content) && starts_with_magic(&content, magic);
    array_free(&content);
    free(path);
    return matches;
}

static bool recognises(const Input *input) {
    DIR *listing = input->is_folder ? open_folder(input->path) : NULL;
    if (!listing)
        return false;
    bool found = has_magic(input->path, SPOOL_RUN_FILE, SPOOL_RUN_MAGIC);
    for (const struct dirent *entry; !found && (entry = readdir(listing));)
        found = is_process_file(entry) && has_magic(input->path, entry->d_name, SPOOL_PROCESS_MAGIC);
    closedir(listing);
    return found;
}

/* Copies the struct that a file begins with. False if it is cut or damaged. */
static bool take_header(const Buffer *content, const char *magic, SpoolHeader *header, size_t size) {
    if (content->count < size || !starts_with_magic(content, magic))
        return false;
    memcpy(header, content->items, size);
    header->host[sizeof header->host - 1] = '\0';
    return header->version == SPOOL_VERSION && header->start_ns > 0 &&
           header->start_ns < SPOOL_TIME_LIMIT / 4 && header->wall_ns >= 0 &&
           header->wall_ns < SPOOL_TIME_LIMIT &&
           (!header->end_ns ||
            (header->end_ns >= header->start_ns && header->end_ns - header->start_ns < LONGEST_RUN_NS));
}

static bool read_run_file(Folder *folder, Error *error) {
    enum { LONGEST_COMMAND = 1 << 16 };
    char *path = memory_format("%s/" SPOOL_RUN_FILE, folder->path);
    Buffer content = {0};
    SpoolRun *run = &folder->run;
    folder->has_run = read_start(path, sizeof *run + LONGEST_COMMAND, &content) &&
                      take_header(&content, SPOOL_RUN_MAGIC, &run->header, sizeof *run);
    Run *result = &folder->trace->run;
    if (folder->has_run && !result->command)
        result->command = trace_string(folder->trace, buffer_text(&content) + sizeof *run);
    if (folder->has_run)
        python_check_command(folder->trace, buffer_text(&content) + sizeof *run);
    array_free(&content);
    free(path);
    if (run->header.version > SPOOL_VERSION)
        return error_set(error,
                         "%s: recorded by a newer dlperf-tui (spool version %u); import it with that one",
                         folder->path, run->header.version);
    if (!folder->has_run) {
        *run = (SpoolRun){0};
        count_damage(folder, 1);
        return true;
    }
    /* Of several recordings, the first that failed speaks for all. */
    if (run->header.end_ns && (result->exit_status == UNKNOWN || !result->exit_status))
        result->exit_status = run->exit_status;
    trace_anomaly(folder->trace, "unfinished-recording", !run->header.end_ns,
                  "The end of the run was not recorded: the job is still running, or dlperf-tui was killed.");
    result->complete &= run->header.end_ns && !run->signal;
    return true;
}

static bool add_entry(Folder *folder, const char *name, Error *error) {
    ProcessEntry entry = {.path = memory_format("%s/%s", folder->path, name)};
    SpoolProcess *process = &entry.process;
    Buffer content = {0};
    bool opened = read_start(entry.path, sizeof *process, &content);
    if (opened && take_header(&content, SPOOL_PROCESS_MAGIC, &process->header, sizeof *process)) {
        process->name[sizeof process->name - 1] = '\0';
        process->cupti.path[sizeof process->cupti.path - 1] = '\0';
        process->cupti.detail[sizeof process->cupti.detail - 1] = '\0';
        array_push(&folder->entries, entry);
        entry.path = NULL;
    } else if (!opened) {
        error_format(error, "%s: cannot open: %s; check its permissions", entry.path, strerror(errno));
    } else if (!content.count || starts_with_magic(&content, "")) {
        folder->trace->run.complete = false;
        trace_anomaly(
            folder->trace, "unrecorded-process", 1,
            "Some processes were killed before their first event, or could not start their spool file; point --spool-dir at a local folder with room.");
    } else {
        count_damage(folder, 1);
    }
    array_free(&content);
    free(entry.path);
    return opened;
}

static int by_start(const void *left, const void *right) {
    const ProcessEntry *a = left, *b = right;
    int order = COMPARE(a->process.header.wall_ns, b->process.header.wall_ns);
    return order ? order : strcmp(a->path, b->path);
}

static bool list_processes(Folder *folder, Error *error) {
    DIR *listing = open_folder(folder->path);
    if (!listing)
        return error_set(error, "%s: cannot open: %s; check its permissions", folder->path, strerror(errno));
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(listing));)
        ok = !is_process_file(entry) || add_entry(folder, entry->d_name, error);
    closedir(listing);
    array_sort(&folder->entries, by_start);
    return ok;
}

/* A process on the launcher's machine shares its monotonic clock. Any other is placed by the wall clock. */
static void place_in_time(const Folder *folder, ProcessReader *reader) {
    const SpoolHeader *own = &reader->header->header;
    const SpoolHeader *run = folder->has_run ? &folder->run.header : &folder->entries.items->process.header;
    const SpoolHeader *clock = strcmp(own->host, run->host) ? own : run;
    int64_t length = folder->run.header.end_ns ? run->end_ns - run->start_ns : LONGEST_RUN_NS;
    reader->to_wall_clock = clock->wall_ns - clock->start_ns;
    reader->earliest = run->wall_ns - reader->to_wall_clock - SLACK_NS;
    reader->latest = reader->earliest + length + 2 * SLACK_NS;
}

/* When a process image that never called exit was over, as far as others saw. 0 if unknown. */
static int64_t observed_end(const Folder *folder, const ProcessEntry *entry) {
    const SpoolHeader *own = &entry->process.header, *run = &folder->run.header;
    for (const ProcessEntry *later = entry + 1; later <= array_last(&folder->entries); later++)
        if (later->process.header.pid == own->pid && !strcmp(later->process.header.host, own->host))
            return later->process.header.start_ns; /* exec */
    return run->pid == own->pid && !strcmp(run->host, own->host) ? run->end_ns : 0;
}

static void read_records(ProcessReader *reader, Pauses *pauses) {
    CuptiReader cupti = {0};
    NvtxReader nvtx = {.graphs = &cupti.graphs};
    if (reader->header->cupti.state != SPOOL_CUPTI_UNUSED)
        cupti_survey(&cupti, reader);
    while (process_next_chunk(reader)) {
        nvtx_begin_chunk(&nvtx, &reader->file.chunk);
        for (const SpoolRecord *record; (record = spool_file_next_record(&reader->file));)
            if (!nvtx_read(&nvtx, reader, record) && !python_read(reader, record) &&
                !pauses_read(pauses, reader, record, nvtx.writers.items[nvtx.writer].thread))
                cupti_read(&cupti, reader, record);
    }
    nvtx_finish(&nvtx, reader);
    pauses_end_process(pauses, reader);
    cupti_reader_free(&cupti);
}

static uint32_t add_process(Trace *trace, const SpoolProcess *header) {
    uint32_t id = trace_add_process(trace, header->header.pid);
    Process *process = &trace->processes.items[id];
    process->name = trace_string(trace, header->name);
    process->host = trace_string(trace, header->header.host);
    process->rank = header->rank < 0 ? UNKNOWN : header->rank;
    return id;
}

/* Past its last CUDA call, a process that lost its CUPTI records would seem to leave the GPU idle. */
static void end_with_last_cuda_call(Trace *trace, size_t first_event) {
    int64_t end = INT64_MIN;
    for (size_t i = first_event; i < trace->events.count; i++)
        if (kind_is_api_call(trace->events.items[i].kind))
            end = MAX(end, trace->events.items[i].end);
    if (end == INT64_MIN)
        return;
    size_t kept = first_event;
    for (size_t i = first_event; i < trace->events.count; i++) {
        Event event = trace->events.items[i];
        if (event.kind < EVENT_KERNEL && event.start > end)
            continue;
        if (kind_is_host_range(event.kind) && event.end > end) {
            event.end = end;
            event.flags |= FLAG_UNCLOSED;
        }
        trace->events.items[kept++] = event;
    }
    trace->events.count = kept;
}

static bool read_process(Folder *folder, const ProcessEntry *entry, Error *error) {
    Trace *trace = folder->trace;
    ProcessReader reader = {.trace = trace, .header = &entry->process, .cached_track = NO_ID};
    if (!spool_file_open(&reader.file, entry->path))
        return error_set(error, "%s: cannot open: %s; check its permissions", entry->path, strerror(errno));
    reader.folder = folder->path;
    reader.process = add_process(trace, &entry->process);
    reader.chunk_strings = memory_resize(NULL, reader.file.most_words, sizeof(StringId));
    place_in_time(folder, &reader);

    int64_t exit_time = entry->process.header.end_ns;
    int64_t end = exit_time ? exit_time : observed_end(folder, entry);
    /* After collection stopped, nothing is known of what was open. */
    if (!entry->process.stop_errno && end >= reader.earliest && end <= reader.latest)
        reader.last_seen = end;
    size_t first_event = trace->events.count;
    read_records(&reader, &folder->pauses);
    python_add_iterations(trace, first_event);
    const SpoolCupti *cupti = &entry->process.cupti;
    if (cupti->taken_over || cupti->out_of_room)
        end_with_last_cuda_call(trace, first_event);
    if (!spool_early_memory_fits(&folder->run.plan, cupti->early_memory_bytes)) {
        reader.memory.count = 0;
        trace_anomaly(
            trace, "memory-unknown", 1,
            "Too many allocations came before the capture window to keep, so a process's GPU memory is left out; raise --max-size.");
    }
    memory_changes_settle(&reader.memory, reader.last_seen + reader.to_wall_clock, &folder->memory);

    trace->run.complete &= exit_time != 0;
    trace_anomaly(
        trace, "abrupt-end", !exit_time && folder->run.header.end_ns,
        "Some processes did not reach exit (a signal, _exit or exec), so GPU work from their last 100 ms "
        "or so may be missing.");
    count_damage(folder, reader.file.damaged_parts);
    folder->gaps.gpu_operations += reader.gpu_operations;
    gaps_add_process(&folder->gaps, trace, &entry->process);
    free(reader.chunk_strings);
    spool_file_close(&reader.file);
    return true;
}

static void add_counters(Folder *folder, size_t first_event) {
    Trace *trace = folder->trace;
    SensorPeriod period = {folder->run.header.wall_ns - folder->run.header.start_ns, INT64_MAX, INT64_MIN};
    for (size_t i = first_event; i < trace->events.count; i++) {
        period.start = MIN(period.start, trace->events.items[i].start);
        period.end = MAX(period.end, trace->events.items[i].end);
    }
    memory_changes_sample(&folder->memory, trace, period.start, period.end);
    if (folder->has_run && folder->gaps.gpu_operations)
        sensors_read(folder->path, trace, period);
}

static int64_t add_samples(const Folder *folder) {
    SampleWindow window = NO_SAMPLE_WINDOW;
    array_each (entry, &folder->entries)
        sample_window_widen(&window, &folder->run, &entry->process);
    return folder->has_run ? samples_read(folder->path, &folder->run, window, &folder->pauses, folder->trace)
                           : 0;
}

static bool read_folder(Input *input, Trace *trace, Error *error) {
    Folder folder = {.trace = trace, .path = input->path};
    size_t earlier_events = trace->events.count;
    bool ok = read_run_file(&folder, error) && list_processes(&folder, error);
    array_each (entry, &folder.entries)
        ok = ok && read_process(&folder, entry, error);
    pauses_apply(&folder.pauses, trace, earlier_events);
    add_counters(&folder, earlier_events);
    folder.gaps.events = (int64_t)(trace->events.count - earlier_events) + add_samples(&folder);
    if (ok)
        gaps_finish(&folder.gaps, trace, folder.has_run ? &folder.run : NULL);
    array_each (entry, &folder.entries)
        free(entry->path);
    array_free(&folder.entries);
    pauses_free(&folder.pauses);
    return ok;
}

const Reader spool_reader = {.name = "recording", .recognises = recognises, .read = read_folder};
