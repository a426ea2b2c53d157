#include "record/sampling/python_layout.h"

#include "base/buffer.h"

#define CODE_FIELDS .code_file = 112, .code_name = 128, .code_lines = 136
#define SINCE_3_12 \
    CODE_FIELDS, .frame_previous = 8, .frame_instruction = 56, .code_first_line = 68, .ascii_text = 40, \
                 .compact_text = 56
#define SINCE_3_13 SINCE_3_12, .runtime_threads_offset = 72, .thread_id = 160, .thread_frame = 72

/* Measured with offsetof on each version's headers. */
static const PythonLayout layouts[] = {
    {10, .runtime_interpreter = 40, .interpreter_threads = 8, .thread_frame = 24, .thread_cframe = 48,
     .cframe_previous = 8, .frame_previous = 24, .frame_code = 32, .frame_instruction = 96, .code_file = 104,
     .code_name = 112, .code_first_line = 40, .code_lines = 120, .ascii_text = 48, .compact_text = 72},
    {11, CODE_FIELDS, .runtime_interpreter = 48, .interpreter_threads = 16, .thread_id = 160,
     .thread_cframe = 56, .cframe_previous = 16, .cframe_frame = 8, .frame_previous = 48, .frame_code = 32,
     .frame_instruction = 56, .frame_is_entry = 68, .code_first_line = 72, .code_instructions = 184,
     .ascii_text = 48, .compact_text = 72},
    {12, SINCE_3_12, .runtime_interpreter = 48, .interpreter_threads = 72, .thread_id = 144,
     .thread_cframe = 56, .frame_owner = 70, .code_instructions = 192},
    {13, SINCE_3_13, .runtime_interpreter = 640, .frame_owner = 70, .code_instructions = 200},
    {14, SINCE_3_13, .runtime_interpreter = 816, .frame_owner = 74, .code_instructions = 208},
};

const PythonLayout *python_layout(int minor) {
    for (size_t i = 0; i < LENGTH(layouts); i++)
        if (layouts[i].minor == minor)
            return &layouts[i];
    return NULL;
}

/* 3.10: pairs of a length in bytes and a change of line. */
static int64_t line_from_pairs(ByteReader in, int64_t line, int64_t instruction) {
    enum { NO_LINE = 0x80 };
    for (int64_t end = 0; in.end - in.next >= 2; in.next += 2) {
        end += in.next[0];
        line += in.next[1] == NO_LINE ? 0 : in.next[1] - 2 * (in.next[1] & 0x80);
        if (2 * instruction < end)
            break;
    }
    return line;
}

/* Six bits a byte, low bits first, with the sign in the lowest. */
static int64_t read_line_change(ByteReader in) {
    int64_t value = 0;
    for (int shift = 0; in.next < in.end && shift < 36; shift += 6) {
        value |= (int64_t)(*in.next & 63) << shift;
        if (!(*in.next++ & 64))
            break;
    }
    return value & 1 ? -(value >> 1) : value >> 1;
}

/* Only an entry's first byte has its high bit set. It holds a form and a length. */
static int64_t line_from_locations(ByteReader in, int64_t line, int64_t instruction) {
    enum { SAME_LINE = 10, TWO_LINES_ON = 12, NO_LOCATION = 15 };
    for (int64_t end = 0; in.next < in.end && end <= instruction;) {
        int first = *in.next++, form = first >> 3 & 15;
        if (!(first & 0x80))
            continue;
        end += (first & 7) + 1;
        if (form >= SAME_LINE && form != NO_LOCATION)
            line += form <= TWO_LINES_ON ? form - SAME_LINE : read_line_change(in);
    }
    return line;
}

uint32_t python_line(const PythonLayout *layout, const uint8_t *table, size_t size, int64_t first_line,
                     int64_t instruction) {
    ByteReader in = {table, table + size, false};
    int64_t line = instruction < 0       ? first_line
                   : layout->minor == 10 ? line_from_pairs(in, first_line, instruction)
                                         : line_from_locations(in, first_line, instruction);
    return (uint32_t)CLAMP(line, 0, INT32_MAX);
}
