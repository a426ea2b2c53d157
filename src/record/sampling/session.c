#include "record/sampling/session.h"

#include "record/launcher.h"
#include "record/sampling/perf_events.h"

#include <string.h>

/* The bodies of records, from perf_event_open(2). */
typedef struct {
    uint32_t pid, tid;
    uint64_t start, length, offset;
    char path[];
} MapRecord;

typedef struct {
    uint32_t pid, tid;
    char name[];
} NameRecord;

typedef struct {
    uint32_t pid, parent_pid, tid, parent_tid;
} TaskRecord;

typedef struct {
    uint64_t id, count;
} LostRecord;

void session_init(Session *session, SampleLog *log, const char *spool, size_t processors,
                  int64_t first_time) {
    *session = (Session){.log = log, .modules = {.spool = spool, .log = log}};
    workload_init(&session->workload, log, processors);
    session->workload.first_logged = first_time;
    stack_builder_init(&session->stacks, &session->modules);
}

static void load_registers(UnwindState *state, const uint64_t *sampled) {
#if defined(__aarch64__)
    memcpy(state->registers, sampled, sizeof state->registers);
    state->pc = sampled[REGISTER_COUNT];
#else
    static const uint8_t dwarf_numbers[] = {0, 3, 2, 1, 4, 5, 6, 7, 16, 8, 9, 10, 11, 12, 13, 14, 15};
    for (size_t i = 0; i < LENGTH(dwarf_numbers); i++)
        state->registers[dwarf_numbers[i]] = sampled[i];
    state->pc = state->registers[REGISTER_RETURN];
#endif
}

/* After the origin come the ABI, the registers, the room for the stack, the stack and how much is filled. */
static bool read_user_state(const struct perf_event_header *record, UnwindState *state) {
    const uint64_t *words = (const uint64_t *)((const PerfOrigin *)(record + 1) + 1);
    size_t count = (record->size - sizeof *record - sizeof(PerfOrigin)) / sizeof *words;
    size_t room_at = 1 + (size_t)__builtin_popcountll(SAMPLED_REGISTERS);
    if (count <= room_at || words[0] != PERF_SAMPLE_REGS_ABI_64)
        return false;
    *state = (UnwindState){.is_interrupted = true, .stack = (const uint8_t *)&words[room_at + 1]};
    load_registers(state, words + 1);
    state->stack_start = state->registers[REGISTER_SP];
    size_t filled_at = room_at + 1 + words[room_at] / sizeof *words;
    if (words[room_at] && filled_at < count)
        state->stack_size = MIN(words[filled_at], words[room_at]);
    return true;
}

static void recover_mappings(Session *session, LiveProcess *process) {
    address_space_refresh(&process->space, &session->modules, process->pid);
    array_each (mapping, &process->space)
        interpreter_detect(&process->interpreter, mapping, session->log);
    process->may_lack_mappings = false;
}

static void log_rank(Session *session, const LiveThread *thread) {
    int64_t rank = launcher_rank_of(thread->process->pid);
    if (rank >= 0)
        sample_log_add(session->log, (SpoolEntry){.kind = ENTRY_RANK, .thread = thread->id, .amount = rank},
                       NULL);
    thread->process->rank_was_read = true;
}

static void take_sample(Session *session, LiveThread *thread, int64_t time,
                        const struct perf_event_header *record) {
    if (time < session->workload.first_logged)
        return;
    if (thread->process->may_lack_mappings)
        recover_mappings(session, thread->process);
    if (!thread->process->rank_was_read)
        log_rank(session, thread);
    UnwindState state;
    bool in_kernel = (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
    uint32_t frame = stack_build(&session->stacks, thread, read_user_state(record, &state) ? &state : NULL,
                                 in_kernel, time);
    sample_log_add(session->log,
                   (SpoolEntry){.kind = ENTRY_SAMPLE, .thread = thread->id, .frame = frame, .value = time},
                   NULL);
}

static void take_mapping(Session *session, LiveProcess *process, const MapRecord *map) {
    const Mapping *mapping = address_space_map(&process->space, &session->modules, process->pid, map->start,
                                               map->length, map->offset, map->path);
    interpreter_detect(&process->interpreter, mapping, session->log);
}

static void take_name(Session *session, LiveThread *author, const struct perf_event_header *record) {
    const NameRecord *name = (const NameRecord *)(record + 1);
    LiveThread *named = workload_find(&session->workload, name->tid);
    if (named)
        workload_rename(&session->workload, named, name->name);
    if (record->misc & PERF_RECORD_MISC_COMM_EXEC) {
        author->process->space.count = 0;
        author->process->interpreter = (Interpreter){0};
        author->process->may_lack_mappings = false;
        author->process->rank_was_read = false;
    }
}

/* Any record may be among the lost. */
static void take_loss(Session *session, uint32_t processor, const LostRecord *lost) {
    session->log->header.lost += (int64_t)lost->count;
    workload_switch(&session->workload, processor, NULL);
    array_each (process, &session->workload.processes)
        (*process)->may_lack_mappings = true;
}

static void take_record(void *context, uint32_t processor, int64_t time,
                        const struct perf_event_header *record) {
    Session *session = context;
    Workload *workload = &session->workload;
    const void *body = record + 1;
    const PerfOrigin *origin = record->type == PERF_RECORD_SAMPLE
                                   ? body
                                   : (const PerfOrigin *)((const char *)record + record->size) - 1;
    workload_advance(workload, time);
    if (record->type == PERF_RECORD_LOST) {
        take_loss(session, processor, body);
        return;
    }
    if (record->type == PERF_RECORD_SWITCH && record->misc & PERF_RECORD_MISC_SWITCH_OUT) {
        workload_switch(workload, processor, NULL);
        return;
    }
    if (origin->pid == UINT32_MAX || origin->tid == UINT32_MAX)
        return;
    /* Every other record is written by the thread that the processor is running. */
    LiveThread *thread = workload_thread(workload, origin->pid, origin->tid, NULL);
    workload_switch(workload, processor, thread);
    const TaskRecord *task = body;
    if (record->type == PERF_RECORD_SAMPLE)
        take_sample(session, thread, time, record);
    else if (record->type == PERF_RECORD_MMAP)
        take_mapping(session, thread->process, body);
    else if (record->type == PERF_RECORD_COMM)
        take_name(session, thread, record);
    else if (record->type == PERF_RECORD_FORK)
        workload_thread(workload, task->pid, task->tid, thread);
    else if (record->type == PERF_RECORD_EXIT)
        workload_end_thread(workload, thread);
}

void session_drain(Session *session, const PerfRings *rings, int64_t until) {
    perf_rings_drain(rings, until, take_record, session);
    workload_advance(&session->workload, until);
}

bool session_has_python(const Session *session) {
    array_each (process, &session->workload.processes)
        if ((*process)->interpreter.module)
            return true;
    return false;
}

void session_finish(Session *session) {
    workload_free(&session->workload);
    stack_builder_free(&session->stacks);
    modules_free(&session->modules);
}
