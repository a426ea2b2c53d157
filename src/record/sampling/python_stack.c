#include "record/sampling/python_stack.h"

#include "base/text.h"

#include <gelf.h>
#include <stdio.h>
#include <string.h>

enum {
    DEEPEST_PYTHON_STACK = 512,
    MOST_THREADS = 4096,
    MOST_CODES = 1 << 15,
    LONGEST_NAME = 1024,
    LARGEST_LINE_TABLE = 1 << 20,
    SAME_STACK_BYTES = 1 << 20,
    ATTEMPTS = 3,
};

/* Py_Version exists from 3.11, and before it the file's name tells. */
static int minor_version(const Module *module, const char *file_name) {
    uint64_t address = elf_image_export(&module->image, "Py_Version");
    size_t size = 0;
    const char *bytes = elf_rawfile(module->image.elf, &size);
    GElf_Phdr segment;
    for (int i = 0; address && bytes && gelf_getphdr(module->image.elf, i, &segment); i++) {
        uint64_t minor_at = address - segment.p_vaddr + segment.p_offset + 2;
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz && minor_at < size)
            return (uint8_t)bytes[minor_at];
    }
    const char *version = strstr(file_name, "3.");
    return version ? (int)strtol(version + 2, NULL, 10) : 0;
}

void interpreter_detect(Interpreter *interpreter, const Mapping *mapping, SampleLog *log) {
    const Module *module = mapping->module;
    const char *name = module ? strrchr(module->path, '/') : NULL;
    if (interpreter->module || !name || !(text_after(name, "/python") || text_after(name, "/libpython")))
        return;
    uint64_t runtime = elf_image_export(&module->image, "_PyRuntime");
    uint64_t code_type = elf_image_export(&module->image, "PyCode_Type");
    if (!runtime || !code_type)
        return;
    bool is_free_threaded = elf_image_export(&module->image, "_Py_DecRefShared");
    const PythonLayout *layout = is_free_threaded ? NULL : python_layout(minor_version(module, name));
    if (layout)
        *interpreter = (Interpreter){module, layout, runtime + mapping->bias, code_type + mapping->bias};
    else
        snprintf(log->header.unknown_python, sizeof log->header.unknown_python, "%s", name + 1);
}

/* 3.10 does not keep the thread's id, but its cframe lies on the thread's stack. */
static bool is_thread(RemoteMemory *memory, const PythonLayout *layout, uint64_t state, uint32_t tid,
                      uint64_t stack_pointer) {
    if (layout->thread_id)
        return remote_pointer(memory, state + layout->thread_id) == tid;
    uint64_t cframe = remote_pointer(memory, state + layout->thread_cframe);
    return cframe + SAME_STACK_BYTES > stack_pointer && cframe < stack_pointer + SAME_STACK_BYTES;
}

static uint64_t find_thread(RemoteMemory *memory, const Interpreter *interpreter, uint32_t tid,
                            uint64_t stack_pointer) {
    const PythonLayout *layout = interpreter->layout;
    uint64_t main = remote_pointer(memory, interpreter->runtime + layout->runtime_interpreter);
    uint64_t offset = layout->runtime_threads_offset
                          ? remote_pointer(memory, interpreter->runtime + layout->runtime_threads_offset)
                          : layout->interpreter_threads;
    uint64_t state = main ? remote_pointer(memory, main + offset) : 0;
    for (int i = 0; state && i < MOST_THREADS;
         i++, state = remote_pointer(memory, state + PYTHON_THREAD_NEXT))
        if (is_thread(memory, layout, state, tid, stack_pointer))
            return state;
    return 0;
}

static void walk_frames(PythonReader *reader, const PythonLayout *layout, uint64_t state) {
    RemoteMemory *memory = &reader->memory;
    uint64_t cframe = layout->thread_cframe ? remote_pointer(memory, state + layout->thread_cframe) : 0;
    uint64_t frame = remote_pointer(memory, layout->thread_frame ? state + layout->thread_frame
                                                                 : cframe + layout->cframe_frame);
    size_t anchored = 0;
    for (int step = 0; frame && step < DEEPEST_PYTHON_STACK; step++) {
        if (layout->frame_owner &&
            remote_number(memory, frame + layout->frame_owner, 1) >= PYTHON_FIRST_ENTRY_OWNER) {
            while (anchored < reader->frames.count)
                reader->frames.items[anchored++].anchor = frame;
        } else {
            array_push(&reader->frames,
                       (PythonFrame){layout->frame_owner ? UINT64_MAX : cframe,
                                     /* From 3.14 the low bits are tags. */
                                     remote_pointer(memory, frame + layout->frame_code) & ~UINT64_C(7),
                                     remote_pointer(memory, frame + layout->frame_instruction), 0, 0});
            if (!layout->frame_owner &&
                (!layout->frame_is_entry || remote_number(memory, frame + layout->frame_is_entry, 1)))
                cframe = remote_pointer(memory, cframe + layout->cframe_previous);
        }
        frame = remote_pointer(memory, frame + layout->frame_previous);
    }
}

/* Names are compact strings of 1, 2 or 4 bytes a character. */
static void append_string(Buffer *out, RemoteMemory *memory, const PythonLayout *layout, uint64_t object) {
    uint64_t length = remote_pointer(memory, object + PYTHON_OBJECT_LENGTH);
    uint64_t state = remote_number(memory, object + PYTHON_STRING_STATE, 1), width = state >> 2 & 7;
    bool is_compact = state >> 5 & 1, is_ascii = state >> 6 & 1;
    uint64_t text = object + (is_ascii ? layout->ascii_text : layout->compact_text);
    for (uint64_t i = 0; is_compact && width <= 4 && i < MIN(length, LONGEST_NAME); i++) {
        uint32_t character = (uint32_t)remote_number(memory, text + i * width, width);
        utf8_append(out, character && character <= 0x10ffff ? character : REPLACEMENT_CHARACTER);
    }
}

static uint64_t field(const uint8_t *header, uint32_t offset) {
    uint64_t value;
    memcpy(&value, header + offset, sizeof value);
    return value;
}

static void forget_codes(PythonReader *reader) {
    pool_free(&reader->code_keys);
    array_free(&reader->codes);
    arena_free(&reader->line_tables);
}

/* Known by all its parts, since a freed code object's address is used again. NULL if it is unreadable. */
static const PythonCode *find_code(PythonReader *reader, const PythonLayout *layout, uint64_t object,
                                   const uint8_t *header) {
    RemoteMemory *memory = &reader->memory;
    uint64_t name = field(header, layout->code_name), file = field(header, layout->code_file);
    uint64_t lines = field(header, layout->code_lines);
    const uint64_t key[] = {memory->pid, object, name,
                            file,        lines,  (uint32_t)field(header, layout->code_first_line)};
    uint32_t id = pool_find(&reader->code_keys, key, sizeof key);
    if (id != NO_ID)
        return &reader->codes.items[id];
    if (reader->codes.count >= MOST_CODES)
        forget_codes(reader);
    Buffer texts[2] = {0};
    append_string(&texts[0], memory, layout, name);
    append_string(&texts[1], memory, layout, file);
    uint64_t size = remote_pointer(memory, lines + PYTHON_OBJECT_LENGTH);
    size = MIN(size, LARGEST_LINE_TABLE);
    uint8_t *table = arena_new(&reader->line_tables, size + 1);
    bool whole = remote_read(memory, lines + PYTHON_BYTES_CONTENT, table, size) && texts[0].count;
    if (whole) {
        uint32_t code =
            sample_log_code(reader->log, FUNCTION_PYTHON, buffer_text(&texts[0]), buffer_text(&texts[1]));
        pool_intern(&reader->code_keys, key, sizeof key);
        array_push(&reader->codes, (PythonCode){code, (uint32_t)size, table});
    }
    array_free(&texts[0]);
    array_free(&texts[1]);
    return whole ? array_last(&reader->codes) : NULL;
}

static bool name_frame(PythonReader *reader, const Interpreter *interpreter, PythonFrame *frame,
                       const uint8_t *header) {
    const PythonLayout *layout = interpreter->layout;
    const PythonCode *code = field(header, PYTHON_OBJECT_TYPE) == interpreter->code_type
                                 ? find_code(reader, layout, frame->object, header)
                                 : NULL;
    if (!code)
        return false;
    int64_t instruction = layout->code_instructions
                              ? (int64_t)(frame->instruction - frame->object - layout->code_instructions) / 2
                              : (int32_t)frame->instruction;
    frame->code = code->code;
    frame->line = python_line(layout, code->lines, code->size,
                              (int32_t)field(header, layout->code_first_line), instruction);
    return true;
}

static bool name_frames(PythonReader *reader, const Interpreter *interpreter) {
    size_t count = reader->frames.count;
    uint64_t *objects = memory_new(count, sizeof *objects);
    uint8_t *headers = memory_new(count, PYTHON_CODE_HEADER);
    for (size_t i = 0; i < count; i++)
        objects[i] = reader->frames.items[i].object;
    bool whole = remote_gather(&reader->memory, objects, count, PYTHON_CODE_HEADER, headers);
    for (size_t i = 0; whole && i < count; i++)
        whole = name_frame(reader, interpreter, &reader->frames.items[i], headers + i * PYTHON_CODE_HEADER);
    free(objects);
    free(headers);
    return whole;
}

bool python_read_stack(PythonReader *reader, const Interpreter *interpreter, uint32_t pid, uint32_t tid,
                       uint64_t stack_pointer, uint64_t *thread_state) {
    RemoteMemory *memory = &reader->memory;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        remote_begin(memory, pid);
        reader->frames.count = 0;
        if (!*thread_state || !is_thread(memory, interpreter->layout, *thread_state, tid, stack_pointer))
            *thread_state = find_thread(memory, interpreter, tid, stack_pointer);
        if (*thread_state)
            walk_frames(reader, interpreter->layout, *thread_state);
        if (!memory->failure && (!reader->frames.count || name_frames(reader, interpreter)))
            return true;
        *thread_state = 0;
    }
    reader->frames.count = 0;
    return false;
}

void python_reader_free(PythonReader *reader) {
    forget_codes(reader);
    array_free(&reader->frames);
}
