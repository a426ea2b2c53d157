#include "import/input.h"

#include "base/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_SIZE = 256 * 1024, LARGEST_READ = 1 << 30 };

bool input_open(Input *input, const char *path, Error *error) {
    *input = (Input){.path = path, .chunk_size = CHUNK_SIZE};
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
    gzbuffer(input->file, CHUNK_SIZE / 4);
    input_refill(input, 0);
    return true;
}

bool input_refill(Input *input, size_t discard) {
    Buffer *window = &input->window;
    if (discard) {
        window->count -= discard;
        memmove(window->items, window->items + discard, window->count);
        input->window_offset += discard;
    }
    size_t wanted = input->at_end ? 0 : CLAMP(window->count, input->chunk_size, LARGEST_READ);
    array_reserve(window, window->count + wanted + INPUT_PADDING);
    int received = wanted ? gzread(input->file, window->items + window->count, (unsigned)wanted) : 0;
    if (received < (int)wanted) {
        int cause = errno, status;
        gzerror(input->file, &status);
        if (status == Z_MEM_ERROR)
            memory_exhausted();
        input->at_end = true;
        input->read_errno = status == Z_ERRNO ? cause : 0;
        input->broken = status != Z_OK;
    }
    window->count += (size_t)MAX(received, 0);
    memset(window->items + window->count, 0, INPUT_PADDING);
    progress_report("reading", (uint64_t)gzoffset(input->file), input->file_size);
    return received > 0;
}

void input_close(Input *input) {
    if (input->file)
        gzclose(input->file);
    array_free(&input->window);
}
