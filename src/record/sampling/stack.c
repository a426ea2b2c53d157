#include "record/sampling/stack.h"

#include "base/progress.h"

/* A Python stack is read after its sample. Beyond the first delay that is counted, and beyond the second it
 * would say nothing about the sample. */
enum { DEEPEST_NATIVE_STACK = 256, LATE_NS = 1000000, TOO_LATE_NS = 100000000 };

void stack_builder_init(StackBuilder *builder, Modules *modules) {
    SampleLog *log = modules->log;
    *builder = (StackBuilder){.modules = modules, .python.log = log};
    builder->kernel = sample_log_code(log, FUNCTION_MARKER, "[kernel]", "");
    builder->unknown_callers = sample_log_code(log, FUNCTION_MARKER, "[unknown callers]", "");
    builder->generated = sample_log_code(log, FUNCTION_MARKER, "[generated code]", "");
}

void stack_builder_free(StackBuilder *builder) {
    python_reader_free(&builder->python);
    array_free(&builder->native);
}

/* True if it reached the thread's first function. */
static bool unwind(StackBuilder *builder, const LiveProcess *process, UnwindState *state) {
    UnwindResult result = UNWIND_STEPPED;
    while (result == UNWIND_STEPPED && builder->native.count < DEEPEST_NATIVE_STACK) {
        const Mapping *mapping = address_space_find(&process->space, unwind_position(state));
        if (!mapping && builder->native.count)
            return false;
        Module *module = mapping ? mapping->module : NULL;
        uint64_t address = module ? unwind_position(state) - mapping->bias : 0;
        uint32_t code = module ? module_code(builder->modules, module) : builder->generated;
        result = unwind_step(state, module ? &module->table : NULL, address);
        array_push(&builder->native, (NativeFrame){code, (int64_t)address, state->registers[REGISTER_SP],
                                                   module && module == process->interpreter.module});
    }
    return result == UNWIND_OUTERMOST;
}

static void read_python(StackBuilder *builder, LiveThread *thread, bool is_whole, uint64_t stack_pointer,
                        int64_t time) {
    const LiveProcess *process = thread->process;
    bool may_run_python = !is_whole;
    array_each (frame, &builder->native)
        may_run_python |= frame->in_interpreter;
    if (!process->interpreter.module || !may_run_python)
        return;
    SpoolSampling *counts = &builder->modules->log->header;
    int64_t delay = monotonic_ns() - time;
    bool was_read =
        delay < TOO_LATE_NS && python_read_stack(&builder->python, &process->interpreter, process->pid,
                                                 thread->tid, stack_pointer, &thread->python_state);
    counts->python_stacks++;
    counts->missed_python_stacks += !was_read;
    counts->late_python_stacks += was_read && delay > LATE_NS;
}

/* Logs frames from the outermost. Each run of the evaluation loop is replaced by the Python frames whose
 * anchor lies in its C frame. Those that fit no such frame were called after the sample, and are left out. */
typedef struct {
    SampleLog *log;
    const PythonFrame *python;
    size_t python_left;
    uint32_t frame;
} Joiner;

static void add_python_from(Joiner *joiner, uint64_t stack_start) {
    for (; joiner->python_left && joiner->python[joiner->python_left - 1].anchor >= stack_start;
         joiner->python_left--) {
        const PythonFrame *next = &joiner->python[joiner->python_left - 1];
        joiner->frame = sample_log_frame(joiner->log, joiner->frame, next->code, next->line);
    }
}

/* Drops the Python frames that the sample did not have, and returns the native frame of the innermost that
 * is left: the count of native frames if it lies beyond them. */
static size_t match_python(const StackBuilder *builder, Joiner *joiner, uint64_t stack_pointer) {
    size_t count = builder->native.count, native = count, matched = count, kept = 0;
    for (size_t i = joiner->python_left; i-- > 0 && joiner->python[i].anchor >= stack_pointer; kept++) {
        while (native && joiner->python[i].anchor < builder->native.items[native - 1].stack_end)
            native--;
        if (native < count && !builder->native.items[native].in_interpreter)
            break;
        matched = native;
    }
    if (kept)
        joiner->python += joiner->python_left - kept;
    joiner->python_left = kept;
    return matched;
}

/* A cut stack gets its outermost callers from `root`, or the flame graph would show its Python twice. */
static uint32_t join(StackBuilder *builder, PythonRoot *root, bool is_whole, uint64_t stack_pointer) {
    Joiner joiner = {builder->modules->log, builder->python.frames.items, builder->python.frames.count,
                     NO_ID};
    size_t innermost_loop = match_python(builder, &joiner, stack_pointer);
    const NativeFrame *native = builder->native.items;
    size_t count = builder->native.count;
    size_t python_count = joiner.python_left;
    uint64_t outermost = python_count ? joiner.python[python_count - 1].anchor : 0;
    uint64_t unwound_to = count ? native[count - 1].stack_end : 0;
    if (!is_whole && outermost && outermost >= unwound_to && outermost == root->anchor)
        joiner.frame = root->callers;
    add_python_from(&joiner, unwound_to);
    if (!is_whole)
        joiner.frame = sample_log_frame(joiner.log, joiner.frame, builder->unknown_callers, 0);
    for (size_t i = count; i-- > 0;) {
        if (is_whole && python_count && joiner.python_left == python_count)
            *root = (PythonRoot){outermost, joiner.frame};
        add_python_from(&joiner, i ? native[i - 1].stack_end : stack_pointer);
        /* Above the running line, the interpreter's own frames only pass calls on. */
        if (!native[i].in_interpreter || i < innermost_loop)
            joiner.frame = sample_log_frame(joiner.log, joiner.frame, native[i].code, native[i].position);
    }
    return joiner.frame;
}

uint32_t stack_build(StackBuilder *builder, LiveThread *thread, UnwindState *state, bool in_kernel,
                     int64_t time) {
    builder->native.count = builder->python.frames.count = 0;
    uint64_t stack_pointer = state ? state->stack_start : 0;
    bool is_whole = state && unwind(builder, thread->process, state);
    if (state)
        read_python(builder, thread, is_whole, stack_pointer, time);
    uint32_t frame = join(builder, &thread->python_root, is_whole, stack_pointer);
    return in_kernel ? sample_log_frame(builder->modules->log, frame, builder->kernel, 0) : frame;
}
