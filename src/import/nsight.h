/* State shared by the reader of Nsight Systems' SQLite export: nsight.c has the file as a whole,
 * nsight_target.c its processes, threads and GPUs, nsight_gpu.c the GPUs' events and nsight_host.c the rest.
 */
#pragma once

#include "import/database.h"
#include "trace/trace.h"

/* Remembers an id for each of a set of keys. */
typedef struct {
    Pool keys;
    IdArray ids;
} IdMemo;

/* The key's id, or a place that holds NO_ID. Valid until the memo is next used. */
uint32_t *memo_slot(IdMemo *memo, int64_t first, int64_t second);

typedef struct {
    int64_t id, cuda_ordinal; /* Nsight's own number, and CUDA's when every GPU is visible */
    Device device;
} NsightGpu;

/* What one process called a GPU. */
typedef struct {
    int64_t pid, ordinal, gpu;
} NsightView;

typedef struct {
    Trace *trace;
    Database database;
    sqlite3_stmt *string_by_id;
    int64_t epoch_ns;    /* the wall clock at the export's time 0 */
    int64_t first, last; /* of the events so far */
    StringId host;
    ARRAY(NsightGpu) gpus;
    ARRAY(NsightView) views;
    IdMemo strings, processes, threads, devices, contexts, transfer_names, domains;
} Nsight;

/* Whether the database is an export. */
bool nsight_owns(Database *database);

typedef enum { NAME_AS_IS, NAME_OF_CALL, NAME_OF_KERNEL } NameKind;

/* Copies one entry of StringIds, which also holds the environment and so is never read whole. */
StringId nsight_string(Nsight *nsight, int64_t id, NameKind kind);
/* Reads the row's first two columns, start and end, onto the wall clock. False if the event is left out. */
bool nsight_read_times(Nsight *nsight, sqlite3_stmt *row, Event *event);
/* False, and counted as untimed, if it is no time. */
bool nsight_wall_time(Nsight *nsight, int64_t time, int64_t *wall);
void nsight_add(Nsight *nsight, Event event);

static inline void nsight_correlate(Event *event, int64_t correlation) {
    event->correlation = correlation > 0 ? (uint32_t)correlation : 0;
    event->flags |= correlation > 0 ? FLAG_CORRELATED : 0;
}

/* A global id is a machine in 16 bits, a process in 24 and a thread in 24. */
uint32_t nsight_process(Nsight *nsight, int64_t global_id);
uint32_t nsight_thread(Nsight *nsight, int64_t global_id);
uint32_t nsight_device(Nsight *nsight, uint32_t process, int64_t ordinal);
/* Before the events. */
void nsight_read_target(Nsight *nsight);
/* After them. */
void nsight_read_names(Nsight *nsight);

void nsight_read_gpu_work(Nsight *nsight);
void nsight_read_calls(Nsight *nsight);
/* These come last, as they depend on the time that the other events cover. */
void nsight_read_nvtx(Nsight *nsight);
void nsight_read_overhead(Nsight *nsight);
void nsight_read_memory(Nsight *nsight);
