/* One input to import: a folder, or a stream of bytes that is unzipped if it needs to be. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <zlib.h>

typedef struct {
    const char *path;
    bool is_folder;
    /* The bytes read and not yet discarded, followed by INPUT_PADDING NULs that `count` leaves out. */
    Buffer window;
    uint64_t window_offset; /* of the window's first byte, in the unzipped stream */
    size_t chunk_size;
    bool at_end;
    bool broken;    /* the gzip stream is cut or corrupt */
    int read_errno; /* the system failed to read */
    gzFile file;
    uint64_t file_size;
} Input;

enum { INPUT_PADDING = 16 };

/* Reads the first chunk, for readers to recognise. */
bool input_open(Input *input, const char *path, Error *error);
/* Drops the first `discard` bytes of the window and reads on. It at least doubles what is left, so
 * that retrying a long value stays linear. False when nothing more came. */
bool input_refill(Input *input, size_t discard);
void input_close(Input *input);
