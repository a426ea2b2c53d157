/* What the subcommands share. */
#pragma once

#include "base/error.h"

#include <getopt.h>

enum { STATUS_OK, STATUS_FAILURE, STATUS_USAGE, STATUS_MISSED };

typedef struct {
    const char *name, *summary, *help;
    /* argv[0] is the subcommand. Returns the exit status. */
    int (*run)(int argc, char **argv);
} Command;

extern const Command run_command, view_command, import_command, report_command, diff_command, bench_command,
    export_command, doctor_command;

/* getopt_long, except that it handles --help and mistakes itself and exits. */
int next_option(const Command *command, int argc, char **argv, const char *short_options,
                const struct option *options);
_Noreturn void usage_error(const Command *command, const char *format, ...) PRINTF_LIKE(2);
/* The index of `word` among `choices`; a usage error if it is none of them. */
int choose_word(const Command *command, const char *option, const char *word, const char *const *choices,
                int count);
/* The one operand that must follow the options. */
const char *single_file(const Command *command, int argc, char **argv);
/* Fails if a file is given twice, or is also the output, which may be NULL. */
bool check_inputs(const char *const *inputs, size_t count, const char *output, Error *error);

/* Tells the user, and returns `status`. */
int fail(const Error *error, int status);
/* The columns that text on stdout may take. */
int output_width(void);
/* Call after analysis, whose name matching must not depend on the locale. */
void adopt_locale(void);
/* "dir/resnet.pt.trace.json.gz" gives "resnet.pt.trace.dlperf". */
char *profile_name_for(const char *path);
