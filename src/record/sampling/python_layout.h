/* Where each version of CPython keeps what a stack walk needs, on 64-bit machines, and its line tables. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Offsets in bytes. 0 where a version has no such field, unless it says otherwise. */
typedef struct {
    int minor;
    uint32_t runtime_interpreter;
    /* From 3.13 the runtime publishes the first offset at the second, as it moves between releases. */
    uint32_t interpreter_threads, runtime_threads_offset;
    uint32_t thread_id, thread_frame, thread_cframe;
    /* Up to 3.11, each run of the evaluation loop has a "cframe" on the C stack. */
    uint32_t cframe_previous, cframe_frame;
    uint32_t frame_previous, frame_code, frame_instruction, frame_is_entry, frame_owner;
    uint32_t code_file, code_name, code_first_line, code_lines, code_instructions;
    uint32_t ascii_text, compact_text;
} PythonLayout;

/* The same in every version. */
enum {
    PYTHON_OBJECT_TYPE = 8,
    PYTHON_OBJECT_LENGTH = 16,
    PYTHON_STRING_STATE = 32,
    PYTHON_BYTES_CONTENT = 32,
    PYTHON_THREAD_NEXT = 8,
    PYTHON_FIRST_ENTRY_OWNER = 3, /* from 3.12, such a frame lies on the C stack and runs no Python code */
    PYTHON_CODE_HEADER = 144,
};

/* Of Python 3.`minor`, or NULL. */
const PythonLayout *python_layout(int minor);
/* The line of an instruction, counted in two-byte units. 0 if it has none. */
uint32_t python_line(const PythonLayout *layout, const uint8_t *table, size_t size, int64_t first_line,
                     int64_t instruction);
