/* A recorded command, without the variables that it sets: their values can be secrets. */
#pragma once

#include "base/buffer.h"

typedef struct {
    Buffer text;
    bool in_prefix; /* after `env` or `export`, where a name in lower case is a variable's too */
} CommandLine;

/* An argument may be a whole script, as in bash -c 'TOKEN=secret python train.py'. */
void command_line_add(CommandLine *line, const char *argument);
