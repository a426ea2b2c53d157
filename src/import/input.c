#include "import/input.h"

#include "base/progress.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_SIZE = 256 * 1024, LARGEST_READ = 1 << 30 };

bool input_open(Input *input, const char *path, Error *error) {
    return input_open_in_chunks(input, path, CHUNK_SIZE, error);
}

bool input_open_in_chunks(Input *input, const char *path, size_t chunk_size, Error *error) {
    *input = (Input){.path = path, .chunk_size = chunk_size};
    struct stat status;
    int descriptor = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
    if (descriptor < 0 || fstat(descriptor, &status))
        return error_set(error, "%s: cannot open: %s; check the path", path, strerror(errno));
    if (S_ISDIR(status.st_mode)) {
        input->is_folder = true;
        close(descriptor);
        return true;
    }
    input->file_size = (uint64_t)status.st_size;
    input->file = gzdopen(descriptor, "rb");
    if (!input->file)
        memory_exhausted();
    gzbuffer(input->file, (unsigned)chunk_size / 4);
    input_refill(input, 0);
    return true;
}

static void read_bytes(Input *input, Buffer *out, size_t wanted) {
    array_reserve(out, out->count + wanted + INPUT_PADDING);
    int received = gzread(input->file, out->items + out->count, (unsigned)wanted);
    if (received < (int)wanted) {
        int cause = errno, status;
        gzerror(input->file, &status);
        if (status == Z_MEM_ERROR)
            memory_exhausted();
        input->at_end = true;
        input->read_errno = status == Z_ERRNO ? cause : 0;
        input->broken = status != Z_OK;
        input->corrupt = status == Z_DATA_ERROR;
    }
    out->count += (size_t)MAX(received, 0);
}

/* JSON begins with an ASCII character, so UTF-16 shows even without a byte order mark. */
static void detect_encoding(Input *input) {
    Buffer *window = &input->window;
    memset(window->items + window->count, 0, INPUT_PADDING);
    const char *text = window->items;
    bool marked = text_after(text, "\xff\xfe") || text_after(text, "\xfe\xff");
    bool little = marked ? *text == '\xff' : window->count > 1 && !text[1] && (*text == '{' || *text == '[');
    bool big = marked ? !little : !*text && (text[1] == '{' || text[1] == '[');
    input->encoding = little ? ENCODING_UTF16_LITTLE : big ? ENCODING_UTF16_BIG : ENCODING_BYTES;
    size_t mark = marked ? 2 : text_after(text, "\xef\xbb\xbf") ? 3 : 0;
    window->count -= mark;
    memmove(window->items, text + mark, window->count);
    input->window_offset = mark;
    if (little || big) {
        input->undecoded = *window;
        *window = (Buffer){0};
    }
}

static uint32_t code_unit(const Input *input, size_t at) {
    const uint8_t *bytes = (const uint8_t *)input->undecoded.items + at;
    bool big = input->encoding == ENCODING_UTF16_BIG;
    return (uint32_t)bytes[!big] << 8 | bytes[big];
}

/* Leaves half a character for the next time. */
static void decode_utf16(Input *input) {
    Buffer *bytes = &input->undecoded;
    size_t at = 0;
    for (; at + 2 <= bytes->count; at += 2) {
        uint32_t character = code_unit(input, at);
        if (character >> 10 == 0xd800 >> 10 && at + 4 > bytes->count)
            break;
        if (character >> 10 == 0xd800 >> 10 && code_unit(input, at + 2) >> 10 == 0xdc00 >> 10)
            character = 0x10000 + ((character & 0x3ff) << 10) + (code_unit(input, at += 2) & 0x3ff);
        utf8_append(&input->window, character >> 11 == 0xd800 >> 11 ? REPLACEMENT_CHARACTER : character);
    }
    bytes->count -= at;
    memmove(bytes->items, bytes->items + at, bytes->count);
}

static void check_size(Input *input) {
    uint64_t unzipped = (uint64_t)gztell(input->file), zipped = (uint64_t)gzoffset(input->file);
    if (unzipped >> 30 >= INPUT_MOST_GIB ||
        (unzipped >> 20 >= INPUT_UNCHECKED_MIB && unzipped / INPUT_MOST_EXPANSION > zipped))
        input->too_large = input->at_end = true;
    progress_report("reading", zipped, input->file_size);
}

bool input_refill(Input *input, size_t discard) {
    enum { LONGEST_CHARACTER = 4 };
    Buffer *window = &input->window;
    if (discard) {
        window->count -= discard;
        memmove(window->items, window->items + discard, window->count);
        input->window_offset += discard;
    }
    size_t kept = window->count, wanted = CLAMP(kept, input->chunk_size, LARGEST_READ);
    while (window->count == kept && !input->at_end) {
        if (input->encoding == ENCODING_UNSEEN) {
            read_bytes(input, window, MAX(wanted, LONGEST_CHARACTER));
            detect_encoding(input);
        } else if (input->encoding == ENCODING_BYTES) {
            read_bytes(input, window, wanted);
        } else {
            read_bytes(input, &input->undecoded, wanted);
        }
        if (input->encoding != ENCODING_BYTES)
            decode_utf16(input);
        check_size(input);
    }
    array_reserve(window, window->count + INPUT_PADDING);
    memset(window->items + window->count, 0, INPUT_PADDING);
    return window->count > kept;
}

void input_set_aside(Input *input, size_t discard, Buffer *spare) {
    Buffer old = input->window;
    input->window = *spare;
    *spare = old;
    input->window.count = 0;
    buffer_append(&input->window, old.items + discard, old.count - discard + INPUT_PADDING);
    input->window.count -= INPUT_PADDING;
    input->window_offset += discard;
}

void input_close(Input *input) {
    if (input->file)
        gzclose(input->file);
    array_free(&input->window);
    array_free(&input->undecoded);
}
