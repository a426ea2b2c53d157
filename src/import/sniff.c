/* Tells traces from the other files around them. Readers take any JSON or SQLite file, so that they can say
 * what is wrong with it; a listing must be stricter. */
#include "import/database.h"
#include "import/import.h"
#include "import/input_file.h"
#include "import/nsight.h"

#include <string.h>

enum { SNIFFED_BYTES = 8192 };

static bool has_trace_keys(const Input *input) {
    static const char *const keys[] = {"\"traceEvents\"", "\"ph\"", "\"deviceProperties\"",
                                       "\"displayTimeUnit\"", "\"distributedInfo\""};
    for (size_t i = 0; i < LENGTH(keys); i++)
        if (memmem(input->window.items, input->window.count, keys[i], strlen(keys[i])))
            return true;
    return false;
}

/* One that is zipped would have to be unpacked, so it is taken on trust. */
static bool has_nsight_tables(Input *input) {
    if (!input_is_plain_file(input))
        return true;
    Database database;
    bool found = database_peek(&database, input->path) && nsight_owns(&database);
    database_close(&database);
    return found;
}

const char *import_format_of(const char *path) {
    Input input;
    Error error;
    if (!input_open_in_chunks(&input, path, SNIFFED_BYTES, &error))
        return NULL;
    const Reader *reader = reader_for(&input);
    const char *format = reader ? reader->name : NULL;
    if (reader == &chrome_reader)
        format = has_trace_keys(&input) ? "trace" : NULL;
    else if (reader == &nsight_reader && !has_nsight_tables(&input))
        format = NULL;
    input_close(&input);
    return format;
}
