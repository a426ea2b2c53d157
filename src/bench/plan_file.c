/* The shape of a YAML plan; schemas/bench-plan.schema.json describes the same. */
#include "base/yaml_file.h"
#include "bench/plan.h"

#include <errno.h>
#include <string.h>

enum { LARGEST_PLAN = 1 << 20 };
enum { AT_TOP = 1, IN_CONFIGURATION = 2, ANYWHERE = AT_TOP | IN_CONFIGURATION };

typedef enum { ONE_VALUE, ONE_OR_LIST, ARGUMENTS, VARIABLES, MATRIX, CONFIGURATIONS } KeyShape;

static const struct {
    const char *name;
    KeyShape shape;
    unsigned places;
} keys[] = {
    {"name", ONE_VALUE, IN_CONFIGURATION},
    {"command", ARGUMENTS, ANYWHERE},
    {"args", ARGUMENTS, ANYWHERE},
    {"env", VARIABLES, ANYWHERE},
    {"measure", ONE_VALUE, ANYWHERE},
    {"reads_batch_size", ONE_VALUE, ANYWHERE},
    {"budgets", ONE_OR_LIST, ANYWHERE},
    {"configurations", CONFIGURATIONS, AT_TOP},
    {"baseline", ONE_VALUE, AT_TOP},
    {"matrix", MATRIX, AT_TOP},
    {"mode", ONE_VALUE, AT_TOP},
    {"batch_sizes", ONE_OR_LIST, AT_TOP},
    {"iterations", ONE_VALUE, AT_TOP},
    {"warmup", ONE_VALUE, AT_TOP},
    {"inner_iterations", ONE_VALUE, AT_TOP},
    {"repeats", ONE_VALUE, AT_TOP},
    {"timeout", ONE_VALUE, AT_TOP},
    {"phases", ONE_OR_LIST, AT_TOP},
    {"shapes", ONE_VALUE, AT_TOP},
};

typedef struct {
    Plan *plan;
    YamlFile file;
    Error *error;
} PlanReader;

#define REJECT(reader, node, ...) \
    (yaml_file_reject(&(reader)->file, node, (reader)->error, __VA_ARGS__), false)
#define each_pair(pair, node) \
    for (const yaml_node_pair_t *pair = (node)->data.mapping.pairs.start; \
         pair < (node)->data.mapping.pairs.top; pair++)

static bool read_word(PlanReader *reader, const yaml_node_t *node, const char *what, Word *word) {
    const char *text = yaml_scalar(node);
    if (!text)
        return REJECT(
            reader, node, "%s must be a single value%s", what,
            node->type == YAML_MAPPING_NODE ? "; put quotes around text that starts with { or has ': '" : "");
    if (strlen(text) != node->data.scalar.length)
        return REJECT(reader, node, "%s holds a NUL character; remove it", what);
    *word = plan_word(reader->plan, text, node->start_mark.line + 1);
    return true;
}

static bool read_words(PlanReader *reader, const yaml_node_t *node, const char *key, Words *words) {
    bool is_list = node->type == YAML_SEQUENCE_NODE;
    size_t count = is_list ? (size_t)(node->data.sequence.items.top - node->data.sequence.items.start) : 1;
    char what[128];
    snprintf(what, sizeof what, "each item of %s", key);
    for (size_t i = 0; i < count; i++) {
        Word word;
        if (!read_word(reader,
                       is_list ? yaml_file_node(&reader->file, node->data.sequence.items.start[i]) : node,
                       what, &word))
            return false;
        array_push(words, word);
    }
    return true;
}

/* libyaml lets a key come twice. */
static bool read_key(PlanReader *reader, const yaml_node_t *mapping, const yaml_node_pair_t *own, Word *key) {
    const yaml_node_t *node = yaml_file_node(&reader->file, own->key);
    if (!read_word(reader, node, "a key", key))
        return false;
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start; pair < own; pair++)
        if (!strcmp(yaml_scalar(yaml_file_node(&reader->file, pair->key)), key->text))
            return REJECT(reader, node, "'%s' comes twice; remove one", key->text);
    return true;
}

static bool read_variables(PlanReader *reader, const yaml_node_t *node, Words *environment) {
    if (node->type != YAML_MAPPING_NODE)
        return REJECT(reader, node, "env must map names to values, as in 'env: {THREADS: 4}'");
    each_pair(pair, node) {
        Word name, value;
        if (!read_key(reader, node, pair, &name) ||
            !read_word(reader, yaml_file_node(&reader->file, pair->value), name.text, &value))
            return false;
        if (!*name.text || strchr(name.text, '='))
            return REJECT(reader, yaml_file_node(&reader->file, pair->key),
                          "'%s' cannot name a variable; write NAME: value", name.text);
        char *entry = memory_format("%s=%s", name.text, value.text);
        array_push(environment, plan_word(reader->plan, entry, value.line));
        free(entry);
    }
    return true;
}

static bool read_matrix(PlanReader *reader, const yaml_node_t *node) {
    if (node->type != YAML_MAPPING_NODE)
        return REJECT(reader, node,
                      "matrix must map names to lists, as in 'matrix: {model: [small, large]}'");
    each_pair(pair, node) {
        array_push(&reader->plan->matrix, (Parameter){0});
        Parameter *parameter = array_last(&reader->plan->matrix);
        const yaml_node_t *values = yaml_file_node(&reader->file, pair->value);
        if (!read_key(reader, node, pair, &parameter->name) ||
            !read_words(reader, values, parameter->name.text, &parameter->values))
            return false;
        if (!parameter->values.count || yaml_is_empty(values))
            return REJECT(reader, values, "%s has no values; list some", parameter->name.text);
        array_each (value, &parameter->values)
            for (const Word *other = parameter->values.items; other < value; other++)
                if (!strcmp(other->text, value->text))
                    return plan_reject(reader->plan, value->line, reader->error,
                                       "%s has '%s' twice; remove one", parameter->name.text, value->text);
    }
    return true;
}

static bool read_value(PlanReader *reader, const yaml_node_t *node, size_t key, Configuration *owner) {
    const char *name = keys[key].name;
    KeyShape shape = keys[key].shape;
    Word word;
    if (shape == ONE_VALUE)
        return read_word(reader, node, name, &word) &&
               plan_set(reader->plan, owner, name, word, reader->error);
    if (yaml_is_empty(node) || shape == CONFIGURATIONS)
        return true;
    if (shape == VARIABLES)
        return read_variables(reader, node, &owner->environment);
    if (shape == MATRIX)
        return read_matrix(reader, node);
    if (shape == ARGUMENTS && node->type != YAML_SEQUENCE_NODE)
        return REJECT(reader, node, "%s must be a list, as in [python, infer.py], because no shell splits it",
                      name);
    Words words = {0};
    bool ok = read_words(reader, node, name, &words);
    array_each (item, &words)
        ok = ok && plan_set(reader->plan, owner, name, *item, reader->error);
    array_free(&words);
    return ok;
}

static bool reject_key(PlanReader *reader, Word key, unsigned place) {
    Buffer known = {0};
    for (size_t i = 0; i < LENGTH(keys); i++)
        if (keys[i].places & place)
            buffer_printf(&known, "%s%s", known.count ? ", " : "", keys[i].name);
    plan_reject(reader->plan, key.line, reader->error, "%s has no key '%s'; its keys are %s",
                place == AT_TOP ? "a plan" : "a configuration", key.text, buffer_text(&known));
    array_free(&known);
    return false;
}

/* Leaves the list of configurations, if there is one, to the caller. */
static bool read_mapping(PlanReader *reader, const yaml_node_t *node, unsigned place, Configuration *owner,
                         const yaml_node_t **configurations) {
    if (node->type != YAML_MAPPING_NODE)
        return REJECT(reader, node, "%s",
                      place == AT_TOP ? "a plan must have keys, such as 'command: [./app]'"
                                      : "a configuration must have keys, such as '- name: cudnn'");
    each_pair(pair, node) {
        Word name;
        if (!read_key(reader, node, pair, &name))
            return false;
        size_t key = 0;
        while (key < LENGTH(keys) && (strcmp(keys[key].name, name.text) != 0 || !(keys[key].places & place)))
            key++;
        if (key == LENGTH(keys))
            return reject_key(reader, name, place);
        const yaml_node_t *value = yaml_file_node(&reader->file, pair->value);
        if (keys[key].shape == CONFIGURATIONS && !yaml_is_empty(value))
            *configurations = value;
        if (!read_value(reader, value, key, owner))
            return false;
    }
    return true;
}

static bool read_plan(PlanReader *reader) {
    Plan *plan = reader->plan;
    const yaml_node_t *root = yaml_document_get_root_node(&reader->file.document), *list = NULL;
    if (!root)
        return plan_reject(plan, 1, reader->error, "the plan is empty; add 'command: [PROGRAM, ARGUMENT]'");
    if (!read_mapping(reader, root, AT_TOP, &plan->shared, &list))
        return false;
    if (!list)
        return true;
    if (list->type != YAML_SEQUENCE_NODE)
        return REJECT(reader, list, "configurations must be a list, whose items begin '- name: NAME'");
    for (const int *item = list->data.sequence.items.start; item < list->data.sequence.items.top; item++) {
        const yaml_node_t *node = yaml_file_node(&reader->file, *item), *none;
        array_push(&plan->configurations, (Configuration){0});
        if (!read_mapping(reader, node, IN_CONFIGURATION, array_last(&plan->configurations), &none))
            return false;
        if (!array_last(&plan->configurations)->name.text)
            return REJECT(reader, node, "this configuration needs a name");
    }
    return true;
}

bool plan_read_file(Plan *plan, const char *path, Error *error) {
    plan->path = path;
    FILE *file = fopen(path, "rbe");
    if (!file)
        return error_set(error, "%s: cannot open the plan: %s; check the path, or put -- before a command",
                         path, strerror(errno));
    char *text = memory_new(LARGEST_PLAN, 1);
    size_t length = fread(text, 1, LARGEST_PLAN, file);
    PlanReader reader = {.plan = plan, .error = error};
    bool ok = false;
    if (ferror(file)) {
        error_format(error, "%s: cannot read the plan: %s; check the path", path, strerror(errno));
    } else if (length == LARGEST_PLAN || !strncmp(text, "\177ELF", 4) || !strncmp(text, "#!", 2)) {
        error_format(error, "%s: this is no plan, which is YAML under 1 MiB; put -- before a command", path);
    } else if (yaml_file_parse(&reader.file, path, text, length, error)) {
        ok = read_plan(&reader);
        yaml_file_free(&reader.file);
    }
    fclose(file);
    free(text);
    return ok;
}
