#include "import/import.h"

#include "import/unread_formats.h"
#include "import/valid_names.h"

#include <string.h>

static const Reader *const readers[] = {&spool_reader,   &nsight_reader,       &nsight_report_reader,
                                        &trtexec_reader, &onnx_runtime_reader, &chrome_reader};

const Reader *reader_for(const Input *input) {
    if (is_protobuf(input))
        return NULL;
    for (size_t i = 0; i < LENGTH(readers); i++)
        if (readers[i]->recognises(input))
            return readers[i];
    return NULL;
}

static bool read_input(Input *input, Trace *trace, Error *error) {
    const Reader *reader = reader_for(input);
    if (!reader)
        return explain_unread_format(input, error);
    bool ok = reader->read(input, trace, error);
    trace_add_source(trace, trace_string(trace, input->format ? input->format : reader->name));
    if (ok)
        mend_names(trace, input->path);
    return ok;
}

bool import_input(const char *path, Trace *trace, Error *error) {
    Input input;
    if (!input_open(&input, path, error))
        return false;
    bool ok = read_input(&input, trace, error);
    if (input.too_large)
        ok = error_set(
            error,
            "%s: it holds over %d GiB, or unzips to over %d times its size; if it is a trace, unzip it first",
            path, INPUT_MOST_GIB, INPUT_MOST_EXPANSION);
    if (input.read_errno)
        ok = error_set(error, "%s: cannot read: %s", path, strerror(input.read_errno));
    input_close(&input);
    return ok;
}
