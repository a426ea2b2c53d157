/* Reads a thread's Python stack out of the running interpreter. Nothing is added to the workload and it is
 * not stopped, so what is read may be changing, and is checked. */
#pragma once

#include "record/sampling/address_space.h"
#include "record/sampling/python_layout.h"
#include "record/sampling/remote_memory.h"

/* A process's interpreter. Zeroed, it has none. */
typedef struct {
    const Module *module;
    const PythonLayout *layout;
    uint64_t runtime, code_type;
} Interpreter;

typedef struct {
    uint64_t anchor; /* an address in the C frame of the evaluation loop that runs it */
    uint64_t object, instruction;
    uint32_t code, line;
} PythonFrame;

typedef struct {
    uint32_t code;
    uint32_t size;
    const uint8_t *lines;
} PythonCode;

typedef struct {
    SampleLog *log;
    RemoteMemory memory;
    Pool code_keys;
    ARRAY(PythonCode) codes;
    Arena line_tables;
    ARRAY(PythonFrame) frames; /* the result, innermost first */
} PythonReader;

/* Takes the mapping's module as the interpreter if it is one. One that cannot be read is noted in the log. */
void interpreter_detect(Interpreter *interpreter, const Mapping *mapping, SampleLog *log);

/* `thread_state` remembers the thread between calls, and starts as 0. A thread that runs no Python has no
 * frames. False if they could not be read. */
bool python_read_stack(PythonReader *reader, const Interpreter *interpreter, uint32_t pid, uint32_t tid,
                       uint64_t stack_pointer, uint64_t *thread_state);
void python_reader_free(PythonReader *reader);
