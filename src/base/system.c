#include "base/system.h"

#include "base/memory.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

static void *unless_out_of_memory(void *opened) {
    if (!opened && errno == ENOMEM)
        memory_exhausted();
    return opened;
}

FILE *open_to_read(const char *path) {
    return unless_out_of_memory(fopen(path, "rbe"));
}

DIR *open_folder(const char *path) {
    return unless_out_of_memory(opendir(path));
}

const char *temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void remove_tree(const char *folder) {
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

bool write_all(int descriptor, const char *bytes, size_t count) {
    while (count) {
        ssize_t written = write(descriptor, bytes, count);
        if (written < 0)
            return false;
        bytes += written;
        count -= (size_t)written;
    }
    return true;
}

sigset_t heeded_signals(const int *numbers, size_t count) {
    sigset_t heeded;
    sigemptyset(&heeded);
    for (size_t i = 0; i < count; i++) {
        struct sigaction current;
        if (!sigaction(numbers[i], NULL, &current) && current.sa_handler != SIG_IGN)
            sigaddset(&heeded, numbers[i]);
    }
    return heeded;
}

int terminal_columns(int descriptor, int otherwise) {
    struct winsize size;
    return !ioctl(descriptor, TIOCGWINSZ, &size) && size.ws_col ? size.ws_col : otherwise;
}
