/* The name patterns and thresholds of schemas/rules.yaml, and the user's additions. */
#pragma once

#include "analysis/findings/limits.h"
#include "base/error.h"
#include "dlperf/model.h"

typedef enum {
    RULE_PREDICT,
    RULE_LOSS,
    RULE_MATMUL_MODULE,
    RULE_BACKWARD,
    RULE_OPTIMIZER,
    RULE_SETUP,
    RULE_ITERATION,
    RULE_NUMBERED_LAYER,
    RULE_OPERATOR,
    RULE_OPERATOR_WRAPPER,
    RULE_ENGINE_DOMAIN,
    RULE_LIBRARY_DOMAIN,
    RULE_LIBRARY_HOUSEKEEPING,
    RULE_COMMUNICATION,
    RULE_BLOCKING_COLLECTIVE,
    RULE_KERNEL_WRAPPER,
    RULE_GRAPH_LAUNCH,
    RULE_DATA_LOADING,
    RULE_MODULE_LOAD,
    RULE_PROFILER,
    RULE_DRIVER_WAIT,
    RULE_STREAM_WAIT,
    RULE_LAYOUT_CONVERSION,
    RULE_PLAIN_MATH,
    RULE_TENSOR_CORE,
    RULE_NO_TENSOR_CORE_GPU,
    RULE_API_CALL, /* gives a CpuPart */
    RULE_CATEGORY, /* gives a Category */
    RULE_COUNT
} RuleKind;

typedef struct {
    const char *glob;
    uint32_t value;
} Pattern;

typedef ARRAY(Pattern) PatternArray;

typedef struct {
    PatternArray patterns[RULE_COUNT];
    int64_t warmup_percent;
    int64_t limits[LIMIT_COUNT];
    uint64_t fingerprint; /* of all the text loaded */
    Arena arena;
} Rules;

/* Starts with the built-in rules. Free them even after a failure. */
bool rules_init(Rules *rules, Error *error);
/* Adds rules that take precedence over those there. `name` is for messages. */
bool rules_extend(Rules *rules, const char *name, const char *text, size_t length, Error *error);
void rules_free(Rules *rules);

/* The value of the first pattern that matches, or NO_ID. */
uint32_t rules_classify(const Rules *rules, RuleKind kind, const char *name);

static inline bool rules_match(const Rules *rules, RuleKind kind, const char *name) {
    return rules_classify(rules, kind, name) != NO_ID;
}
