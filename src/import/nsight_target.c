/* The machine, processes, threads and GPUs of an Nsight Systems export. */
#include "base/text.h"
#include "base/units.h"
#include "import/command_line.h"
#include "import/nsight.h"

#include <string.h>

enum { ID_BITS = 24, ID_MASK = (1 << ID_BITS) - 1 };

uint32_t nsight_process(Nsight *nsight, int64_t global_id) {
    uint32_t *process = memo_slot(&nsight->processes, global_id >> ID_BITS, 0);
    if (*process == NO_ID) {
        *process = trace_add_process(nsight->trace, global_id ? global_id >> ID_BITS & ID_MASK : UNKNOWN);
        nsight->trace->processes.items[*process].host = nsight->host;
    }
    return *process;
}

uint32_t nsight_thread(Nsight *nsight, int64_t global_id) {
    uint32_t *track = memo_slot(&nsight->threads, global_id, 0);
    if (*track == NO_ID)
        *track = trace_thread(nsight->trace, nsight_process(nsight, global_id), global_id & ID_MASK);
    return *track;
}

/* With CUDA_VISIBLE_DEVICES each process has ordinals of its own. Old exports give only the machine's. */
static const NsightGpu *find_gpu(const Nsight *nsight, int64_t pid, int64_t ordinal) {
    array_each (view, &nsight->views)
        if (view->pid == pid && view->ordinal == ordinal)
            array_each (gpu, &nsight->gpus)
                if (gpu->id == view->gpu)
                    return gpu;
    array_each (gpu, &nsight->gpus)
        if ((gpu->cuda_ordinal == UNKNOWN ? gpu->id : gpu->cuda_ordinal) == ordinal)
            return gpu;
    return NULL;
}

uint32_t nsight_device(Nsight *nsight, uint32_t process, int64_t ordinal) {
    uint32_t *id = memo_slot(&nsight->devices, process, ordinal);
    if (*id != NO_ID)
        return *id;
    Trace *trace = nsight->trace;
    const NsightGpu *gpu = find_gpu(nsight, trace->processes.items[process].pid, ordinal);
    /* Without a UUID, only Nsight's number tells apart two GPUs that are each some process's GPU 0. */
    *id = trace_device(trace, gpu ? gpu->device.uuid : 0, nsight->host,
                       gpu && !gpu->device.uuid ? gpu->id : ordinal);
    if (gpu) {
        Device *device = &trace->devices.items[*id];
        device->name = gpu->device.name;
        device->multiprocessors = gpu->device.multiprocessors;
        device->memory_bytes = gpu->device.memory_bytes;
    }
    return *id;
}

/* Spelt as nvidia-smi does. One of zeros has been blanked out. */
static StringId uuid_string(Trace *trace, const char *text) {
    if (!text[strspn(text, "0-")])
        return 0;
    char *uuid = memory_format("%s%s", text_after(text, "GPU-") ? "" : "GPU-", text);
    StringId id = trace_string(trace, uuid);
    free(uuid);
    return id;
}

static void read_gpus(Nsight *nsight) {
    Database *database = &nsight->database;
    sqlite3_stmt *row =
        database_select(database, "TARGET_INFO_GPU", "id cuDevice uuid name smCount totalMemory", "");
    while (database_next_row(database, row)) {
        Device device = {
            .uuid = uuid_string(nsight->trace, column_text(row, 2)),
            .name = trace_string(nsight->trace, column_text(row, 3)),
            .multiprocessors = column_integer(row, 4, 0),
            .memory_bytes = column_integer(row, 5, 0),
        };
        array_push(&nsight->gpus,
                   (NsightGpu){column_integer(row, 0, 0), column_integer(row, 1, UNKNOWN), device});
    }
    row = database_select(database, "TARGET_INFO_CUDA_DEVICE", "pid cudaId gpuId", "");
    while (database_next_row(database, row))
        array_push(&nsight->views, (NsightView){column_integer(row, 0, -1), column_integer(row, 1, -1),
                                                column_integer(row, 2, -1)});
}

/* The same table holds the environment, so only these rows are asked for. */
static void read_command(Nsight *nsight) {
    sqlite3_stmt *row =
        database_select(&nsight->database, "META_DATA_CAPTURE", "value",
                        "WHERE name = 'PROCESS_0:COMMAND' OR name GLOB 'PROCESS_0:ARGUMENT_*' "
                        "ORDER BY length(name), name");
    CommandLine command = {0};
    while (database_next_row(&nsight->database, row))
        command_line_add(&command, column_text(row, 0));
    if (!nsight->trace->run.command)
        nsight->trace->run.command = trace_string(nsight->trace, buffer_text(&command.text));
    array_free(&command.text);
}

void nsight_read_target(Nsight *nsight) {
    Database *database = &nsight->database;
    sqlite3_stmt *row = database_select(database, "TARGET_INFO_SESSION_START_TIME", "utcEpochNs", "");
    while (database_next_row(database, row))
        nsight->epoch_ns = CLAMP(column_integer(row, 0, 0), 0, INT64_MAX / 2);
    row = database_select(database, "TARGET_INFO_SYSTEM_ENV", "value", "WHERE name = 'Hostname'");
    while (database_next_row(database, row))
        nsight->host = trace_string(nsight->trace, column_text(row, 0));
    read_gpus(nsight);
    read_command(nsight);
}

/* The tables of names cover the whole machine. Only what has events gets its name copied. */
static Process *known_process(Nsight *nsight, int64_t global_id) {
    uint32_t id = *memo_slot(&nsight->processes, global_id >> ID_BITS, 0);
    return id == NO_ID ? NULL : &nsight->trace->processes.items[id];
}

static void name_processes(Nsight *nsight) {
    Database *database = &nsight->database;
    Process *process;
    sqlite3_stmt *row = database_select(database, "PROCESSES", "globalPid name", "");
    while (database_next_row(database, row))
        if ((process = known_process(nsight, column_integer(row, 0, -1))))
            process->name = trace_string(nsight->trace, column_text(row, 1));
    row = database_select(database, "MPI_RANKS", "globalTid rank", "");
    while (database_next_row(database, row))
        if ((process = known_process(nsight, column_integer(row, 0, -1))))
            process->rank = column_integer(row, 1, UNKNOWN);
}

/* Exports without MPI_RANKS have the rank only as the name that Nsight gives a thread, through NVTX. */
static void rank_by_thread_names(Nsight *nsight) {
    Database *database = &nsight->database;
    sqlite3_stmt *row = database_select(database, "NVTX_EVENTS", "globalTid text textId",
                                        "WHERE eventType = 39 /* a thread's name */");
    while (database_next_row(database, row)) {
        const char *name = column_text(row, 1);
        if (!*name)
            name =
                trace_text(nsight->trace, nsight_string(nsight, column_integer(row, 2, UNKNOWN), NAME_AS_IS));
        const char *number = text_after(name, "MPI Rank ");
        Process *process = known_process(nsight, column_integer(row, 0, -1));
        int64_t rank;
        if (process && process->rank == UNKNOWN && number && parse_integer(number, &rank) && rank >= 0)
            process->rank = rank;
    }
}

static void name_threads(Nsight *nsight) {
    sqlite3_stmt *row = database_select(&nsight->database, "ThreadNames", "globalTid nameId", "");
    while (database_next_row(&nsight->database, row)) {
        uint32_t track = *memo_slot(&nsight->threads, column_integer(row, 0, -1), 0);
        if (track != NO_ID)
            nsight->trace->tracks.items[track].name =
                nsight_string(nsight, column_integer(row, 1, UNKNOWN), NAME_AS_IS);
    }
}

static void name_streams(Nsight *nsight) {
    Trace *trace = nsight->trace;
    sqlite3_stmt *row =
        database_select(&nsight->database, "TARGET_INFO_NVTX_CUDA_STREAM", "processId streamId name", "");
    while (database_next_row(&nsight->database, row))
        array_each (track, &trace->tracks)
            if (track->device != NO_ID && !track->name && track->number == column_integer(row, 1, -2) &&
                trace->processes.items[track->process].pid == column_integer(row, 0, -1))
                track->name = trace_string(trace, column_text(row, 2));
}

/* Gives back the ordinals that nsight_device replaced. */
static void restore_ordinals(Nsight *nsight) {
    for (uint32_t i = 0; i < pool_count(&nsight->devices.keys); i++) {
        const int64_t *process_and_ordinal = pool_get(&nsight->devices.keys, i);
        Device *device = &nsight->trace->devices.items[nsight->devices.ids.items[i]];
        if (!device->uuid)
            device->ordinal = process_and_ordinal[1];
    }
}

void nsight_read_names(Nsight *nsight) {
    name_processes(nsight);
    rank_by_thread_names(nsight);
    name_threads(nsight);
    name_streams(nsight);
    restore_ordinals(nsight);
}
