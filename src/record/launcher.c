#include "record/launcher.h"

#include "base/buffer.h"
#include "base/text.h"
#include "base/units.h"
#include "dlperf/spool.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The first that holds a rank counts. */
static const char *const rank_variables[] = {SPOOL_RANK_VARIABLES};

static int64_t as_rank(const char *text) {
    int64_t rank;
    return text && parse_integer(text, &rank) && rank >= 0 && rank <= INT32_MAX ? rank : -1;
}

/* -1 if no launcher gave this process one. */
static int64_t own_rank(void) {
    int64_t rank = -1;
    for (size_t i = 0; i < LENGTH(rank_variables) && rank < 0; i++)
        rank = as_rank(getenv(rank_variables[i]));
    return rank;
}

int64_t launcher_rank_of(uint32_t pid) {
    char *path = memory_format("/proc/%" PRIu32 "/environ", pid), *entry = NULL;
    FILE *file = fopen(path, "re");
    free(path);
    if (!file)
        return -1;
    int64_t rank = -1;
    size_t room = 0, best = LENGTH(rank_variables);
    while (getdelim(&entry, &room, '\0', file) > 0) {
        for (size_t i = 0; i < best; i++) {
            const char *rest = text_after(entry, rank_variables[i]);
            if (rest && *rest == '=' && as_rank(rest + 1) >= 0) {
                rank = as_rank(rest + 1);
                best = i;
            }
        }
    }
    free(entry);
    fclose(file);
    return rank;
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
            buffer_printf(&name, "%" PRId64, MAX(own_rank(), 0));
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
    int64_t rank = own_rank();
    if (rank < 1 || strstr(pattern, "%r") || strstr(pattern, "%h"))
        return false;
    for (const char *at = pattern; *(at += strcspn(at, "0123456789")); at += strspn(at, "0123456789"))
        if (strtoll(at, NULL, 10) == rank)
            return false;
    return true;
}
