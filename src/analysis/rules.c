#include "analysis/rules.h"

#include "base/buffer.h"
#include "base/units.h"
#include "base/yaml_file.h"

#include <fnmatch.h>
#include <string.h>

extern const char built_in_rules[];

enum { KEY_THRESHOLDS = RULE_COUNT, KEY_FINDINGS };

static const char *const top_keys[] = {
    [RULE_PREDICT] = "predict_functions",
    [RULE_LOSS] = "losses",
    [RULE_MATMUL_MODULE] = "matmul_modules",
    [RULE_BACKWARD] = "backward",
    [RULE_OPTIMIZER] = "optimizer",
    [RULE_SETUP] = "setup",
    [RULE_ITERATION] = "iterations",
    [RULE_NUMBERED_LAYER] = "numbered_layers",
    [RULE_OPERATOR] = "operators",
    [RULE_OPERATOR_WRAPPER] = "operator_wrappers",
    [RULE_ENGINE_DOMAIN] = "engine_domains",
    [RULE_LIBRARY_DOMAIN] = "library_domains",
    [RULE_LIBRARY_HOUSEKEEPING] = "library_housekeeping",
    [RULE_COMMUNICATION] = "communication_kernels",
    [RULE_BLOCKING_COLLECTIVE] = "blocking_collectives",
    [RULE_KERNEL_WRAPPER] = "kernel_wrappers",
    [RULE_GRAPH_LAUNCH] = "graph_launches",
    [RULE_DATA_LOADING] = "data_loading",
    [RULE_MODULE_LOAD] = "module_loading",
    [RULE_PROFILER] = "profiler_ranges",
    [RULE_DRIVER_WAIT] = "driver_waits",
    [RULE_STREAM_WAIT] = "stream_waits",
    [RULE_LAYOUT_CONVERSION] = "layout_conversions",
    [RULE_PLAIN_MATH] = "plain_math_kernels",
    [RULE_TENSOR_CORE] = "tensor_core_kernels",
    [RULE_NO_TENSOR_CORE_GPU] = "gpus_without_tensor_cores",
    [RULE_API_CALL] = "api_calls",
    [RULE_CATEGORY] = "categories",
    [KEY_THRESHOLDS] = "thresholds",
    [KEY_FINDINGS] = "findings",
};

static const char *const threshold_keys[] = {"warmup_percent"};

typedef struct Loader {
    Rules *rules;
    YamlFile file;
    Error *error;
    PatternArray added[RULE_COUNT];
    RuleKind kind; /* being read */
} Loader;

typedef bool ValueReader(Loader *loader, uint32_t key, const yaml_node_t *value);

static bool reject_key(Loader *loader, const yaml_node_t *key, const char *const *keys, size_t count) {
    Buffer known = {0};
    for (size_t i = 0; i < count; i++)
        buffer_printf(&known, "%s%s", i ? ", " : "", keys[i]);
    yaml_file_reject(&loader->file, key, loader->error, "unknown key '%s'; use one of %s",
                     yaml_scalar(key) ? yaml_scalar(key) : "", buffer_text(&known));
    array_free(&known);
    return false;
}

/* Calls `read` for each entry with its key's index in `keys`. */
static bool read_mapping(Loader *loader, const yaml_node_t *node, const char *const *keys, size_t count,
                         ValueReader *read) {
    if (yaml_is_empty(node))
        return true;
    if (node->type != YAML_MAPPING_NODE)
        return yaml_file_reject(&loader->file, node, loader->error, "expected a key such as '%s:'", keys[0]);
    for (yaml_node_pair_t *pair = node->data.mapping.pairs.start; pair < node->data.mapping.pairs.top;
         pair++) {
        const yaml_node_t *key = yaml_file_node(&loader->file, pair->key);
        uint32_t index = 0;
        while (index < count && !(yaml_scalar(key) && !strcmp(yaml_scalar(key), keys[index])))
            index++;
        if (index == count)
            return reject_key(loader, key, keys, count);
        if (!read(loader, index, yaml_file_node(&loader->file, pair->value)))
            return false;
    }
    return true;
}

/* Calls `read` for each item of a list. A lone value counts as a list of one. */
static bool read_list(Loader *loader, uint32_t key, const yaml_node_t *node, ValueReader *read) {
    if (node->type != YAML_SEQUENCE_NODE)
        return yaml_is_empty(node) || read(loader, key, node);
    for (yaml_node_item_t *item = node->data.sequence.items.start; item < node->data.sequence.items.top;
         item++)
        if (!read(loader, key, yaml_file_node(&loader->file, *item)))
            return false;
    return true;
}

static bool read_pattern(Loader *loader, uint32_t value, const yaml_node_t *node) {
    const char *glob = yaml_scalar(node);
    if (!glob || !*glob)
        return yaml_file_reject(&loader->file, node, loader->error,
                                "expected a pattern in quotes, such as \"my_*\"");
    array_push(&loader->added[loader->kind],
               (Pattern){arena_copy(&loader->rules->arena, glob, strlen(glob)), value});
    return true;
}

static bool read_category_patterns(Loader *loader, uint32_t category, const yaml_node_t *node) {
    return read_list(loader, category, node, read_pattern);
}

static bool read_api_patterns(Loader *loader, uint32_t key, const yaml_node_t *node) {
    return read_list(loader, CPU_LAUNCH + key, node, read_pattern);
}

static bool read_group(Loader *loader, uint32_t kind, const yaml_node_t *node) {
    if (kind == RULE_CATEGORY)
        return read_mapping(loader, node, category_names, CATEGORY_COUNT, read_category_patterns);
    return read_mapping(loader, node, &cpu_part_names[CPU_LAUNCH], CPU_RETURNED - CPU_LAUNCH,
                        read_api_patterns);
}

static bool read_threshold(Loader *loader, uint32_t key, const yaml_node_t *node) {
    int64_t *const thresholds[] = {&loader->rules->warmup_percent};
    int64_t value;
    if (!yaml_scalar(node) || !parse_integer(yaml_scalar(node), &value) || value < 100 || value > 100000)
        return yaml_file_reject(&loader->file, node, loader->error,
                                "%s must be a whole number from 100 to 100000", threshold_keys[key]);
    *thresholds[key] = value;
    return true;
}

static bool read_limit(Loader *loader, uint32_t key, const yaml_node_t *node) {
    int64_t *limit = &loader->rules->limits[key];
    return (yaml_scalar(node) && parse_integer(yaml_scalar(node), limit) && *limit >= 1 &&
            *limit <= 1000000) ||
           yaml_file_reject(&loader->file, node, loader->error, "%s must be a whole number from 1 to 1000000",
                            limit_keys[key]);
}

static bool read_section(Loader *loader, uint32_t key, const yaml_node_t *node) {
    if (key == KEY_FINDINGS)
        return read_mapping(loader, node, limit_keys, LIMIT_COUNT, read_limit);
    if (key == KEY_THRESHOLDS)
        return read_mapping(loader, node, threshold_keys, LENGTH(threshold_keys), read_threshold);
    loader->kind = key;
    return read_list(loader, key, node,
                     key == RULE_API_CALL || key == RULE_CATEGORY ? read_group : read_pattern);
}

bool rules_extend(Rules *rules, const char *name, const char *text, size_t length, Error *error) {
    Loader loader = {.rules = rules, .error = error};
    if (!yaml_file_parse(&loader.file, name, text, length, error))
        return false;
    const yaml_node_t *root = yaml_document_get_root_node(&loader.file.document);
    bool ok = !root || read_mapping(&loader, root, top_keys, LENGTH(top_keys), read_section);
    yaml_file_free(&loader.file);

    for (int kind = 0; kind < RULE_COUNT; kind++) {
        array_each (older, &rules->patterns[kind])
            array_push(&loader.added[kind], *older);
        array_free(&rules->patterns[kind]);
        rules->patterns[kind] = loader.added[kind];
    }
    rules->fingerprint = rules->fingerprint * 31 + hash_bytes(text, length);
    return ok;
}

bool rules_init(Rules *rules, Error *error) {
    *rules = (Rules){0};
    return rules_extend(rules, "built-in rules.yaml", built_in_rules, strlen(built_in_rules), error);
}

void rules_free(Rules *rules) {
    for (int kind = 0; kind < RULE_COUNT; kind++)
        array_free(&rules->patterns[kind]);
    arena_free(&rules->arena);
}

uint32_t rules_classify(const Rules *rules, RuleKind kind, const char *name) {
    array_each (pattern, &rules->patterns[kind])
        if (!fnmatch(pattern->glob, name, kind == RULE_CATEGORY ? FNM_CASEFOLD : 0))
            return pattern->value;
    return NO_ID;
}
