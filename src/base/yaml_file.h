/* One YAML document, loaded by libyaml, with errors that name the line. */
#pragma once

#include "base/error.h"

#include <yaml.h>

typedef struct {
    const char *name;
    yaml_document_t document;
    char hint[96]; /* ends every error, or is empty */
} YamlFile;

/* `name` is for messages and must outlive the file. */
bool yaml_file_parse(YamlFile *file, const char *name, const char *text, size_t length, Error *error);
void yaml_file_free(YamlFile *file);

yaml_node_t *yaml_file_node(YamlFile *file, int index);
/* NULL unless the node is a scalar. */
const char *yaml_scalar(const yaml_node_t *node);
/* True for a key with no value. */
bool yaml_is_empty(const yaml_node_t *node);
/* Sets an error at the node's line and returns false. */
bool yaml_file_reject(const YamlFile *file, const yaml_node_t *node, Error *error, const char *format, ...)
    PRINTF_LIKE(4);
