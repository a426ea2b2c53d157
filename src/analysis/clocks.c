#include "analysis/clocks.h"

#include "analysis/clock_match.h"
#include "base/text.h"
#include "base/units.h"

/* An offset within this many spreads could be the collectives' own unevenness, and is left alone. */
enum { SURE_SPREADS = 3 };

/* The processes that share a clock: those of one host, or of one file that names none. */
typedef struct {
    uint32_t witness; /* its lowest rank with collectives, or else its lowest rank */
    int64_t first, last;
    ClockCheck check;
    int64_t shift_ns, error_ns;
} Machine;

/* The numbers of the steps that PyTorch's profiler recorded. `end` is 0 without any. */
typedef struct {
    int64_t first, end;
} Steps;

typedef struct {
    Trace *trace;
    ARRAY(Machine) machines;
    uint32_t *machine_of;     /* by process */
    Collectives *collectives; /* by process */
    Steps *steps;             /* by process */
} Aligner;

static void find_machines(Aligner *aligner) {
    const Trace *trace = aligner->trace;
    bool *used = trace_used_processes(trace);
    Pool keys = {0};
    for (uint32_t id = 0; id < trace->processes.count; id++) {
        const Process *process = &trace->processes.items[id];
        const uint32_t key[] = {process->host, process->host ? 0 : process->input};
        aligner->machine_of[id] = used[id] ? pool_intern(&keys, key, sizeof key) : NO_ID;
        if (aligner->machine_of[id] == aligner->machines.count)
            array_push(&aligner->machines,
                       (Machine){.witness = NO_ID, .first = INT64_MAX, .last = INT64_MIN});
    }
    pool_free(&keys);
    free(used);
}

/* On the host, only a call that waits for its peers says anything. */
static bool is_collective(const Trace *trace, const Rules *rules, const Event *event, uint8_t *verdicts) {
    enum { ASKED = 1, YES = 2 };
    bool is_kernel = event->kind == EVENT_KERNEL;
    if ((!is_kernel && !kind_is_host_range(event->kind)) || event->flags & FLAG_UNCLOSED)
        return false;
    uint8_t *verdict = &verdicts[2 * (size_t)event->name + is_kernel];
    if (!*verdict) {
        RuleKind rule = is_kernel ? RULE_COMMUNICATION : RULE_BLOCKING_COLLECTIVE;
        *verdict = rules_match(rules, rule, trace_text(trace, event->name)) ? YES : ASKED;
    }
    return *verdict == YES;
}

static void note_step(Steps *steps, const char *name) {
    const char *text = text_after(name, "ProfilerStep#");
    int64_t number;
    if (text && parse_integer(text, &number) && number >= 0 && number < INT64_MAX)
        *steps = (Steps){steps->end ? MIN(steps->first, number) : number, MAX(steps->end, number + 1)};
}

static StepsRecorded compare_steps(Steps a, Steps b) {
    if (!a.end || !b.end)
        return STEPS_UNKNOWN;
    if (a.end <= b.first || b.end <= a.first)
        return STEPS_APART;
    return a.first == b.first && a.end == b.end ? STEPS_SAME : STEPS_UNKNOWN;
}

static bool is_better_witness(const Aligner *aligner, uint32_t process, uint32_t best) {
    if (best == NO_ID)
        return true;
    int by_evidence = COMPARE(aligner->collectives[process].count > 0, aligner->collectives[best].count > 0);
    /* As unsigned, an unknown rank comes last. */
    const Process *processes = aligner->trace->processes.items;
    return by_evidence ? by_evidence > 0 : (uint64_t)processes[process].rank < (uint64_t)processes[best].rank;
}

static void gather_evidence(Aligner *aligner, const Rules *rules) {
    const Trace *trace = aligner->trace;
    uint8_t *verdicts = memory_new(pool_count(&trace->strings), 2);
    array_each (event, &trace->events) {
        uint32_t process = trace->tracks.items[event->track].process;
        Machine *machine = &aligner->machines.items[aligner->machine_of[process]];
        machine->first = MIN(machine->first, event->start);
        machine->last = MAX(machine->last, event->end);
        if (event->kind == EVENT_RANGE)
            note_step(&aligner->steps[process], trace_text(trace, event->name));
        if (is_collective(trace, rules, event, verdicts))
            array_push(&aligner->collectives[process], (Collective){event->end, event->name});
    }
    free(verdicts);
    for (uint32_t process = 0; process < trace->processes.count; process++) {
        array_sort(&aligner->collectives[process], collective_by_end);
        if (aligner->machine_of[process] == NO_ID)
            continue;
        Machine *machine = &aligner->machines.items[aligner->machine_of[process]];
        if (is_better_witness(aligner, process, machine->witness))
            machine->witness = process;
    }
}

static void compare_with(Aligner *aligner, const Machine *reference, Machine *machine) {
    const Collectives *ours = &aligner->collectives[reference->witness];
    StepsRecorded steps = compare_steps(aligner->steps[reference->witness], aligner->steps[machine->witness]);
    ClockMatch match = match_clocks(ours, &aligner->collectives[machine->witness], steps);
    int64_t first, last;
    if (!match.pairs || __builtin_sub_overflow(machine->first, match.offset_ns, &first) ||
        __builtin_sub_overflow(machine->last, match.offset_ns, &last)) {
        machine->check = CLOCK_UNCHECKED;
        return;
    }
    machine->check = CLOCK_MATCHED;
    machine->error_ns = MIN(match.spread_ns, LONGEST_PROFILE_NS);
    if (llabs(match.offset_ns) / SURE_SPREADS > match.spread_ns) {
        machine->shift_ns = -match.offset_ns;
        machine->first = first;
        machine->last = last;
    } else {
        machine->error_ns += MIN(llabs(match.offset_ns), LONGEST_PROFILE_NS);
    }
}

static int64_t shift_of_track(const Aligner *aligner, uint32_t track) {
    uint32_t machine = aligner->machine_of[aligner->trace->tracks.items[track].process];
    return machine == NO_ID ? 0 : aligner->machines.items[machine].shift_ns;
}

static int64_t shift_of_sampled_thread(const Aligner *aligner, uint32_t thread) {
    const Trace *trace = aligner->trace;
    StringId host = trace->cpu.threads.items[thread].host;
    for (uint32_t id = 0; host && id < trace->processes.count; id++)
        if (trace->processes.items[id].host == host && aligner->machine_of[id] != NO_ID)
            return aligner->machines.items[aligner->machine_of[id]].shift_ns;
    return 0;
}

/* That of its thread or its device's streams, or else of its input. */
static int64_t shift_of_counter(const Aligner *aligner, const Counter *counter) {
    const Trace *trace = aligner->trace;
    if (counter->kind >= COUNTER_CPU_USE)
        return shift_of_sampled_thread(aligner, counter->thread);
    int64_t shift = 0;
    for (uint32_t id = 0; id < trace->tracks.count; id++) {
        const Track *track = &trace->tracks.items[id];
        if (track->device != NO_ID && track->device == counter->device)
            return shift_of_track(aligner, id);
        if (trace->processes.items[track->process].input == counter->input)
            shift = shift_of_track(aligner, id);
    }
    return shift;
}

/* Wraps, as a sample's time may be anything until the trace is finished. */
static int64_t shifted(int64_t time, int64_t shift) {
    return (int64_t)((uint64_t)time + (uint64_t)shift);
}

static void shift_samples(const Aligner *aligner) {
    Trace *trace = aligner->trace;
    int64_t *shifts = memory_new(MAX(trace->counters.count, trace->cpu.threads.count), sizeof *shifts);
    for (size_t id = 0; id < trace->counters.count; id++)
        shifts[id] = shift_of_counter(aligner, &trace->counters.items[id]);
    array_each (sample, &trace->samples)
        sample->time = shifted(sample->time, shifts[sample->counter]);
    for (uint32_t id = 0; id < trace->cpu.threads.count; id++)
        shifts[id] = shift_of_sampled_thread(aligner, id);
    array_each (sample, &trace->cpu.samples)
        sample->time = shifted(sample->time, shifts[sample->thread]);
    free(shifts);
}

static void apply_shifts(const Aligner *aligner) {
    Trace *trace = aligner->trace;
    array_each (event, &trace->events) {
        event->start += shift_of_track(aligner, event->track);
        event->end += shift_of_track(aligner, event->track);
    }
    shift_samples(aligner);
    for (uint32_t id = 0; id < trace->processes.count; id++) {
        if (aligner->machine_of[id] == NO_ID)
            continue;
        const Machine *machine = &aligner->machines.items[aligner->machine_of[id]];
        Process *process = &trace->processes.items[id];
        process->clock = machine->check;
        process->clock_error_ns = machine->error_ns;
        process->clock_shift_ns = shifted(process->clock_shift_ns, machine->shift_ns);
    }
}

static void align_machines(Aligner *aligner) {
    Machine *reference = NULL;
    array_each (machine, &aligner->machines)
        if (!reference || is_better_witness(aligner, machine->witness, reference->witness))
            reference = machine;
    array_each (machine, &aligner->machines)
        if (reference && machine != reference)
            compare_with(aligner, reference, machine);
    apply_shifts(aligner);
}

void align_clocks(Trace *trace, const Rules *rules) {
    Aligner aligner = {
        .trace = trace,
        .machine_of = memory_new(trace->processes.count, sizeof *aligner.machine_of),
        .collectives = memory_new(trace->processes.count, sizeof *aligner.collectives),
        .steps = memory_new(trace->processes.count, sizeof *aligner.steps),
    };
    find_machines(&aligner);
    if (aligner.machines.count > 1) {
        gather_evidence(&aligner, rules);
        align_machines(&aligner);
    }
    for (size_t process = 0; process < trace->processes.count; process++)
        array_free(&aligner.collectives[process]);
    free(aligner.collectives);
    free(aligner.steps);
    free(aligner.machine_of);
    array_free(&aligner.machines);
}
