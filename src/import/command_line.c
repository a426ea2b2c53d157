#include "import/command_line.h"

#include <ctype.h>
#include <string.h>

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define SPACES " \t\r\n"

static size_t name_length(const char *text, bool any_case) {
    size_t length = strspn(text, any_case ? CAPITALS "abcdefghijklmnopqrstuvwxyz" : CAPITALS);
    return text[length] == '=' ? length : 0;
}

/* Where NAME=value starts in a word, as in --export=ALL,NAME=value; or NULL. A name in lower case is more
 * often a program's setting, such as lr=0.1. */
static const char *find_assignment(const char *word, const char *end, bool any_case) {
    if (name_length(word, any_case))
        return word;
    for (const char *at = word + 1; at < end; at++)
        if (strchr("=,;&|(\"'", at[-1]) && !isdigit((unsigned char)*at) && name_length(at, false))
            return at;
    return NULL;
}

/* Spaces that are quoted or escaped do not end it. */
static const char *word_end(const char *at) {
    for (char quote = 0; *at && (quote || !strchr(SPACES, *at)); at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
    }
    return at;
}

static bool is_program(const char *word, const char *end, const char *name) {
    const char *slash = memrchr(word, '/', (size_t)(end - word));
    word = slash ? slash + 1 : word;
    return (size_t)(end - word) == strlen(name) && !memcmp(word, name, strlen(name));
}

void command_line_add(CommandLine *line, const char *argument) {
    const bool is_script =
        line->text.count > 1 && !strcmp(buffer_text(&line->text) + line->text.count - 2, "-c");
    line->in_prefix |= is_script;
    for (const char *word = argument, *end; *(word += strspn(word, SPACES)); word = end) {
        end = word_end(word);
        const char *assignment = find_assignment(word, end, line->in_prefix);
        const char *kept = assignment ? assignment : end;
        buffer_append(&line->text, " ", line->text.count && kept > word);
        buffer_append(&line->text, word, (size_t)(kept - word));
        /* Outside a script the quotes are gone, and the value is the whole rest of the argument. */
        if (assignment && !is_script)
            return;
        line->in_prefix = is_program(word, end, "env") || is_program(word, end, "export") ||
                          (is_script && strchr(";&|", end[-1])) ||
                          (line->in_prefix && (assignment || *word == '-'));
    }
}
