#include "import/input_file.h"

#include "base/system.h"

#include <string.h>
#include <sys/stat.h>

bool input_is_plain_file(const Input *input) {
    struct stat status;
    return strcmp(input->path, "-") != 0 && !stat(input->path, &status) && S_ISREG(status.st_mode) &&
           gzdirect(input->file);
}

bool input_copy_to(Input *input, int descriptor) {
    do {
        if (!write_all(descriptor, input->window.items, input->window.count))
            return false;
    } while (input_refill(input, input->window.count));
    return true;
}
