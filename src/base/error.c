#include "base/error.h"

#include "base/progress.h"
#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

void error_format(Error *error, const char *format, ...) {
    Error formatted; /* the arguments may include the old message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(formatted.message, sizeof formatted.message, format, arguments);
    va_end(arguments);
    *error = formatted;
}

void tell_user(const char *format, ...) {
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);

    Buffer safe = {0};
    text_append_safe(&safe, line);
    progress_end();
    fprintf(stderr, "dlperf-tui: %s\n", buffer_text(&safe));
    array_free(&safe);
}
