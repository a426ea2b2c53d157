/* The reader of Nsight Systems' exports. The input is a list of edits to one. */
#include "fuzz.h"
#include "import/import.h"

static Victim victim;
static char *path;

void fuzz_set_up(void) {
    path = fuzz_path("export.sqlite");
    Buffer script = fuzz_read_file(FUZZ_FOLDER "/nsight.sql");
    sqlite3 *database;
    sqlite3_open(path, &database);
    fuzz_require(!sqlite3_exec(database, buffer_text(&script), NULL, NULL, NULL), "nsight.sql does not run");
    sqlite3_close(database);
    array_free(&script);
    victim_init(&victim, fuzz_read_file(path));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Input input;
    Trace trace;
    Error error;
    victim_write(&victim, data, size, path);
    fuzz_require(input_open_in_chunks(&input, path, 4096, &error), error.message);
    trace_init(&trace);
    bool accepted = nsight_reader.recognises(&input) && nsight_reader.read(&input, &trace, &error);
    fuzz_require(size >= EDIT_SIZE || (accepted && trace.devices.count), "the unedited export does not read");
    input_close(&input);
    fuzz_analyse(&trace, accepted, data, size);
    return 0;
}
