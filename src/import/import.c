#include "import/import.h"

#include <string.h>

static const Reader *const readers[] = {&spool_reader, &onnx_runtime_reader, &kineto_reader};

static bool explain_unrecognised(const Input *input, Error *error) {
    if (input->is_folder)
        return error_set(error, "%s: a folder that holds no recording; name a profile or a trace",
                         input->path);
    if (!input->window.count && input->broken)
        return error_set(error, "%s: the gzip data is damaged from its start; copy the file again",
                         input->path);
    if (!input->window.count)
        return error_set(error, "%s: the file is empty; check that the job finished writing it", input->path);
    return error_set(error, "%s: not a recognised trace; give a PyTorch profiler trace (.json or .json.gz)",
                     input->path);
}

static bool read_input(Input *input, Trace *trace, Error *error) {
    for (size_t i = 0; i < LENGTH(readers); i++) {
        if (!readers[i]->recognises(input))
            continue;
        StringId source = trace_string(trace, readers[i]->name);
        bool mixed = trace->run.source && trace->run.source != source;
        trace->run.source = mixed ? trace_string(trace, "mixed") : source;
        return readers[i]->read(input, trace, error);
    }
    return explain_unrecognised(input, error);
}

bool import_input(const char *path, Trace *trace, Error *error) {
    Input input;
    if (!input_open(&input, path, error))
        return false;
    bool ok = read_input(&input, trace, error);
    if (input.read_errno)
        ok = error_set(error, "%s: cannot read: %s", path, strerror(input.read_errno));
    input_close(&input);
    return ok;
}
