/* Small wrappers around system calls. */
#pragma once

#include <dirent.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/* $TMPDIR, or else /tmp. */
const char *temporary_folder(void);
/* As fopen and opendir, but running out of memory is fatal, and so cannot pass for a missing file. */
FILE *open_to_read(const char *path);
DIR *open_folder(const char *path);
/* Removes what it can of a folder and all in it. Links are not followed. */
void remove_tree(const char *folder);
/* False, with errno set, on failure. */
bool write_all(int descriptor, const char *bytes, size_t count);
/* Those of the signals that are not ignored: under nohup, a hang-up must stay ignored. */
sigset_t heeded_signals(const int *numbers, size_t count);
int terminal_columns(int descriptor, int otherwise);
