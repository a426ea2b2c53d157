#include "base/spelling.h"
#include "cli/cli.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const Command *const commands[] = {&run_command,  &view_command,  &import_command, &report_command,
                                          &diff_command, &bench_command, &export_command, &doctor_command};

static void print_help(FILE *out) {
    fputs("Usage: dlperf-tui COMMAND [OPTION...]\n"
          "       dlperf-tui [FILE | FOLDER]\n\n"
          "Shows where a deep learning workload's time goes, in the terminal.\n\nCommands:\n",
          out);
    for (size_t i = 0; i < LENGTH(commands); i++)
        fprintf(out, "  %-8s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\nExamples:\n"
          "  dlperf-tui run ./app\n"
          "  dlperf-tui trace.json.gz\n\n"
          "'dlperf-tui COMMAND --help' lists a command's options, and --version gives the version.\n",
          out);
}

static const Command *command_named(const char *name) {
    for (size_t i = 0; i < LENGTH(commands); i++)
        if (!strcmp(name, commands[i]->name))
            return commands[i];
    return NULL;
}

static _Noreturn void refuse_command(const char *word) {
    Spelling spelling = {.typed = word};
    for (size_t i = 0; i < LENGTH(commands); i++)
        spelling_consider(&spelling, commands[i]->name);
    if (spelling.best)
        usage_error(NULL, "'%s' is neither a command nor a file (did you mean '%s'?)", word, spelling.best);
    usage_error(NULL, "'%s' is neither a command nor a file", word);
}

static int help(const char *topic) {
    if (!topic)
        print_help(stdout);
    else if (command_named(topic))
        fputs(command_named(topic)->help, stdout);
    else
        refuse_command(topic);
    return STATUS_OK;
}

int main(int argc, char **argv) {
    if (argc < 2 && isatty(STDOUT_FILENO))
        return view_command.run(argc, argv);
    if (argc < 2) {
        print_help(stderr);
        return STATUS_USAGE;
    }
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help"))
        return help(argv[2]);
    if (!strcmp(argv[1], "--version")) {
        puts("dlperf-tui " DLPERF_VERSION);
        return STATUS_OK;
    }
    const Command *command = command_named(argv[1]);
    if (command)
        return command->run(argc - 1, argv + 1);
    if (*argv[1] != '-' && !strpbrk(argv[1], "./") && access(argv[1], F_OK))
        refuse_command(argv[1]);
    return view_command.run(argc, argv);
}
