#include "widgets/file_name.h"

#include "base/text.h"

#include <string.h>

const char *base_name(const char *path) {
    const char *name = path;
    for (const char *at = path; *at; at++)
        name = *at == '/' && at[1] ? at + 1 : name;
    return name;
}

void append_file_name(Buffer *out, const char *name, int room) {
    static const char *const outermost_first[] = {".gz",     ".json",   ".trace",   ".pt",
                                                  ".dlperf", ".sqlite", ".nsys-rep"};
    size_t length = strlen(name);
    for (size_t i = 0; text_width(name) > room && i < LENGTH(outermost_first); i++) {
        size_t size = strlen(outermost_first[i]);
        if (length > size && !memcmp(name + length - size, outermost_first[i], size))
            length -= size;
    }
    buffer_append(out, name, length);
}
