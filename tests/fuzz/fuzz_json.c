/* Every JSON reader, and the choice between readers. The input is the file. */
#include "fuzz.h"
#include "import/import.h"
#include "import/unread_formats.h"

static char *path;

void fuzz_set_up(void) {
    path = fuzz_path("input");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { SMALLEST_CHUNK = 128, CHUNK_SIZES = 512 }; /* small, so that values span refills */
    Input input;
    Trace trace;
    Error error;
    fuzz_write_file(path, data, size);
    if (!input_open_in_chunks(&input, path, SMALLEST_CHUNK + size % CHUNK_SIZES, &error))
        return 0;
    trace_init(&trace);
    const Reader *reader = reader_for(&input);
    bool readable = reader && reader != &nsight_report_reader; /* that one would start nsys */
    if (readable)
        trace.run.source = trace_string(&trace, reader->name);
    bool accepted = readable ? reader->read(&input, &trace, &error) : explain_unread_format(&input, &error);
    input_close(&input);
    fuzz_analyse(&trace, accepted, data, size);
    return 0;
}
