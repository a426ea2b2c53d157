#include "record/launcher.h"

#include "base/buffer.h"
#include "base/units.h"
#include "dlperf/spool.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

int64_t launcher_rank(void) {
    static const char *const variables[] = {SPOOL_RANK_VARIABLES};
    for (size_t i = 0; i < LENGTH(variables); i++) {
        const char *text = getenv(variables[i]);
        int64_t rank;
        if (text && parse_integer(text, &rank) && rank >= 0 && rank <= INT32_MAX)
            return rank;
    }
    return -1;
}

char *launcher_expand(const char *pattern, Error *error) {
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    Buffer name = {0};
    for (const char *at = pattern; *at; at++) {
        if (*at != '%' || *++at == '%') {
            array_push(&name, *at);
        } else if (*at == 'h') {
            buffer_append_string(&name, host);
        } else if (*at == 'r') {
            buffer_printf(&name, "%" PRId64, MAX(launcher_rank(), 0));
        } else {
            error_format(error, "-o cannot be '%s'; after %% give h for the host, r for the rank, or %%",
                         pattern);
            array_free(&name);
            return NULL;
        }
    }
    buffer_text(&name);
    return name.items;
}

/* A script may have put the rank in the name itself. */
bool launcher_name_collides(const char *pattern) {
    int64_t rank = launcher_rank();
    if (rank < 1 || strstr(pattern, "%r") || strstr(pattern, "%h"))
        return false;
    for (const char *at = pattern; *(at += strcspn(at, "0123456789")); at += strspn(at, "0123456789"))
        if (strtoll(at, NULL, 10) == rank)
            return false;
    return true;
}
