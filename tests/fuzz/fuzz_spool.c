/* The reader of recordings. The input is a list of edits to one. */
#include "fuzz.h"
#include "import/import.h"

static Buffer originals[SPOOL_FILE_COUNT], files[SPOOL_FILE_COUNT];
static char *folder;

static bool read_recording(Trace *trace) {
    Error error;
    trace_init(trace);
    return import_input(folder, trace, &error);
}

void fuzz_set_up(void) {
    Trace trace;
    folder = fuzz_path("spool");
    spool_sample_make(originals);
    spool_sample_write(originals, folder);
    fuzz_require(read_recording(&trace) && trace.run.complete && trace.devices.count &&
                     trace.cpu.samples.count,
                 "the unedited recording does not read whole");
    trace_free(&trace);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const int shares[] = {PROCESS_FILE, PROCESS_FILE, SAMPLE_FILE, RUN_FILE};
    for (int i = 0; i < SPOOL_FILE_COUNT; i++) {
        files[i].count = 0;
        buffer_append(&files[i], originals[i].items, originals[i].count);
    }
    for (const uint8_t *edit = data; edit + EDIT_SIZE <= data + size; edit += EDIT_SIZE)
        edit_bytes(&files[edit[0] >= 0xf0 ? SENSOR_FILE : shares[edit[0] % LENGTH(shares)]], NULL, edit);
    spool_sample_write(files, folder);
    Trace trace;
    bool accepted = read_recording(&trace);
    fuzz_analyse(&trace, accepted, data, size);
    return 0;
}
