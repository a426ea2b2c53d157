#include "cli/cli.h"

#include "base/spelling.h"
#include "base/system.h"
#include "base/text.h"
#include "base/units.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WIDTH_IN_A_FILE = 110 };

void usage_error(const Command *command, const char *format, ...) {
    char problem[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    tell_user("%s; see 'dlperf-tui %s%s--help'", problem, command ? command->name : "", command ? " " : "");
    exit(STATUS_USAGE);
}

static _Noreturn void refuse_option(const Command *command, const char *word, const struct option *options) {
    char name[64];
    const char *start = word + strspn(word, "-");
    snprintf(name, sizeof name, "%.*s", (int)strcspn(start, "="), start);
    Spelling spelling = {.typed = name};
    for (; options->name; options++)
        spelling_consider(&spelling, options->name);
    if (spelling.best && !strcmp(spelling.best, name))
        usage_error(command, "--%s takes no value", name);
    if (spelling.best)
        usage_error(command, "unknown option %s (did you mean --%s?)", word, spelling.best);
    usage_error(command, "unknown option %s", word);
}

int next_option(const Command *command, int argc, char **argv, const char *short_options,
                const struct option *options) {
    opterr = 0;
    int option = getopt_long(argc, argv, short_options, options, NULL);
    if (option == 'h') {
        fputs(command->help, stdout);
        exit(STATUS_OK);
    }
    if (option == ':')
        usage_error(command, "%s needs a value", argv[optind - 1]);
    if (option == '?' && optopt && !text_after(argv[optind - 1], "--"))
        usage_error(command, "unknown option -%c", optopt);
    if (option == '?')
        refuse_option(command, argv[optind - 1], options);
    return option;
}

int choose_word(const Command *command, const char *option, const char *word, const char *const *choices,
                int count) {
    char known[256] = "";
    for (int i = 0; i < count; i++) {
        if (!strcmp(word, choices[i]))
            return i;
        snprintf(known + strlen(known), sizeof known - strlen(known), "%s%s", i ? ", " : "", choices[i]);
    }
    usage_error(command, "%s cannot be '%s', only one of %s", option, word, known);
}

const char *single_file(const Command *command, int argc, char **argv) {
    if (optind == argc)
        usage_error(command, "name a profile or a trace");
    if (optind + 1 < argc)
        usage_error(command, "one file at a time ('dlperf-tui import' joins several)");
    return argv[optind];
}

int fail(const Error *error, int status) {
    tell_user("%s", error->message);
    return status;
}

int output_width(void) {
    return terminal_columns(STDOUT_FILENO, WIDTH_IN_A_FILE);
}

void adopt_locale(void) {
    setlocale(LC_CTYPE, "");
    units_use_ascii(!locale_is_utf8());
}

char *profile_name_for(const char *path) {
    static const char *const extensions[] = {".gz", ".json", ".sqlite", ".nsys-rep", ".py", ".sh", ".dlperf"};
    size_t end = strlen(path);
    while (end && path[end - 1] == '/')
        end--;
    size_t start = end;
    while (start && path[start - 1] != '/')
        start--;
    start += strspn(path + start, ".-");
    for (size_t i = 0; i < LENGTH(extensions); i++) {
        size_t length = strlen(extensions[i]);
        if (end > start + length && !strncmp(path + end - length, extensions[i], length))
            end -= length;
    }
    return end > start ? memory_format("%.*s.dlperf", (int)MIN(end - start, 200), path + start)
                       : memory_copy_string("profile.dlperf");
}

static bool same_file(const char *path, const char *other) {
    struct stat a, b;
    return !stat(path, &a) && !stat(other, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool check_inputs(const char *const *inputs, size_t count, const char *output, Error *error) {
    for (size_t i = 0; i < count; i++) {
        if (output && same_file(inputs[i], output))
            return error_set(error, "%s: the output would replace an input; choose another name with -o",
                             output);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (same_file(inputs[i], inputs[earlier]))
                return error_set(error, "%s: given twice, which would count it twice; give it once",
                                 inputs[i]);
    }
    return true;
}
