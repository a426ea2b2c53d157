#include "base/yaml_file.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static size_t line_breaks_before(const char *text, size_t offset) {
    size_t count = 0;
    for (size_t i = 0; i < offset; i++)
        count += text[i] == '\n';
    return count;
}

/* These look like the spaces that YAML needs, so an error that they cause would be a riddle. Both can also be
 * meant, inside a value, so they are no error themselves. */
static void note_false_spaces(YamlFile *file, const char *text, size_t length) {
    bool in_indent = true;
    for (size_t i = 0; i < length && !*file->hint; i++) {
        bool is_no_break = text[i] == '\xc2' && i + 1 < length && text[i + 1] == '\xa0';
        if (is_no_break || (in_indent && text[i] == '\t'))
            snprintf(file->hint, sizeof file->hint, " (line %zu %s; use plain spaces)",
                     line_breaks_before(text, i) + 1,
                     is_no_break ? "has a no-break space" : "is indented with a tab");
        in_indent = text[i] == '\n' || (in_indent && text[i] == ' ');
    }
}

static bool reject_syntax(const YamlFile *file, const yaml_parser_t *parser, const char *text, size_t length,
                          Error *error) {
    /* libyaml leaves some failed allocations with no error at all. */
    if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
        memory_exhausted();
    size_t line = parser->problem_mark.line;
    if (parser->error == YAML_READER_ERROR) /* an encoding fault has only a byte offset */
        line += line_breaks_before(text, MIN(parser->problem_offset, length));
    bool alias = parser->context ? strstr(parser->context, "alias") : strstr(parser->problem, "alias");
    return error_set(error, "%s:%zu: %s%s%s; %s%s", file->name, line + 1, parser->problem,
                     parser->context ? " " : "", parser->context ? parser->context : "",
                     alias ? "put quotes around text that starts with *" : "correct the YAML", file->hint);
}

bool yaml_file_parse(YamlFile *file, const char *name, const char *text, size_t length, Error *error) {
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        memory_exhausted();
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, length);
    *file = (YamlFile){.name = name};
    note_false_spaces(file, text, length);

    yaml_document_t second;
    bool ok = yaml_parser_load(&parser, &file->document) || reject_syntax(file, &parser, text, length, error);
    if (ok && yaml_parser_load(&parser, &second)) {
        const yaml_node_t *root = yaml_document_get_root_node(&second);
        if (root && !yaml_is_empty(root))
            ok = yaml_file_reject(file, root, error, "a second YAML document; join the two");
        yaml_document_delete(&second);
    } else if (ok) {
        ok = reject_syntax(file, &parser, text, length, error);
    }
    if (!ok)
        yaml_file_free(file);
    yaml_parser_delete(&parser);
    return ok;
}

void yaml_file_free(YamlFile *file) {
    yaml_document_delete(&file->document);
}

yaml_node_t *yaml_file_node(YamlFile *file, int index) {
    return yaml_document_get_node(&file->document, index);
}

const char *yaml_scalar(const yaml_node_t *node) {
    return node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : NULL;
}

bool yaml_is_empty(const yaml_node_t *node) {
    const char *text = yaml_scalar(node);
    return text && node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           (!*text || !strcmp(text, "~") || !strcmp(text, "null"));
}

bool yaml_file_reject(const YamlFile *file, const yaml_node_t *node, Error *error, const char *format, ...) {
    char cause[768];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return error_set(error, "%s:%zu: %s%s", file->name, node->start_mark.line + 1, cause, file->hint);
}
