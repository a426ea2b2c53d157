/* One input to import: a folder, or a stream of bytes that is unzipped if it needs to be. Text comes out as
 * UTF-8 with no byte order mark. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#include <zlib.h>

typedef enum { ENCODING_UNSEEN, ENCODING_BYTES, ENCODING_UTF16_LITTLE, ENCODING_UTF16_BIG } Encoding;

typedef struct {
    const char *path;
    bool is_folder;
    /* The bytes read and not yet discarded, followed by INPUT_PADDING NULs that `count` leaves out. */
    Buffer window;
    uint64_t window_offset; /* of the window's first byte, in the unzipped stream */
    size_t chunk_size;
    bool at_end;
    bool broken;        /* the gzip stream is cut or corrupt */
    bool corrupt;       /* so what was read may be wrong too */
    int read_errno;     /* the system failed to read */
    bool too_large;     /* reading stopped at one of the limits below */
    const char *format; /* set by a reader that can name it better than its own name does */
    Encoding encoding;
    Buffer undecoded;
    gzFile file;
    uint64_t file_size;
} Input;

enum { INPUT_PADDING = 32 };
/* Real traces unzip to 10 or 30 times their size. Anything is allowed up to the smaller size. */
enum { INPUT_MOST_EXPANSION = 500, INPUT_UNCHECKED_MIB = 64, INPUT_MOST_GIB = 1024 };

/* Reads the first chunk, for readers to recognise. */
bool input_open(Input *input, const char *path, Error *error);
bool input_open_in_chunks(Input *input, const char *path, size_t chunk_size, Error *error);
/* Drops the first `discard` bytes of the window and reads on. It at least doubles what is left, so
 * that retrying a long value stays linear. False when nothing more came. */
bool input_refill(Input *input, size_t discard);
/* Drops the first `discard` bytes too, but moves the rest into `spare` and swaps the two, so that what points
 * into the old window stays valid. */
void input_set_aside(Input *input, size_t discard, Buffer *spare);
void input_close(Input *input);
