#include "analysis/meaning.h"

#include "analysis/engine_names.h"
#include "analysis/framework_layers.h"
#include "analysis/library_layers.h"
#include "analysis/phases.h"
#include "base/pool_lookup.h"
#include "base/signature.h"
#include "base/text.h"

#include <string.h>

static Category category_of(const Rules *rules, const char *name) {
    uint32_t category = rules_classify(rules, RULE_CATEGORY, name);
    return category == NO_ID ? CATEGORY_OTHER : category;
}

void make_layer(const Meanings *meanings, Meaning *meaning, LayerSource source, StringId name,
                StringId type) {
    meaning->source = source;
    meaning->layer_name = meaning->title = name ? name : trace_string(meanings->trace, "(unnamed)");
    meaning->layer_type = type ? type : meaning->layer_name;
    meaning->category = category_of(meanings->rules, trace_text(meanings->trace, meaning->layer_type));
    if (source == SOURCE_MODULE &&
        rules_match(meanings->rules, RULE_MATMUL_MODULE, trace_text(meanings->trace, meaning->layer_type)))
        meaning->category = CATEGORY_MATMUL;
    meaning->row = ROW_LAYERS;
}

static StringId kernel_type(const Meanings *meanings, const char *signature) {
    Buffer function = {0};
    append_function_name(&function, signature);
    const char *argument = strchr(signature, '<'), *type = buffer_text(&function);
    size_t length = argument ? strcspn(++argument, "<>,") : 0;
    if (length && rules_match(meanings->rules, RULE_KERNEL_WRAPPER, type)) {
        function.count = 0;
        buffer_append(&function, argument, length);
        type = without_namespace(buffer_text(&function));
    }
    StringId id = trace_string(meanings->trace, type);
    array_free(&function);
    return id;
}

static void read_kernel(const Meanings *meanings, Meaning *meaning, const char *name) {
    make_layer(meanings, meaning, SOURCE_KERNEL, meaning->name, kernel_type(meanings, name));
    meaning->title = meaning->layer_type;

    if (meaning->category == CATEGORY_OTHER || meaning->category == CATEGORY_ELEMENTWISE) {
        Category by_signature = category_of(meanings->rules, name);
        /* Element-wise kernels are templates over any operation, with helper types that sound like others. */
        if (meaning->category == CATEGORY_OTHER || by_signature == CATEGORY_ACTIVATION ||
            by_signature == CATEGORY_COPY)
            meaning->category = by_signature;
    }
    if (rules_match(meanings->rules, RULE_COMMUNICATION, name)) {
        meaning->part = GPU_COMMUNICATION;
        meaning->category = CATEGORY_COMMUNICATION;
    }
}

/* "Memcpy HtoD (Pinned -> Device)" has the type "Memcpy HtoD". */
static void read_transfer(const Meanings *meanings, Meaning *meaning, const char *name, GpuPart part) {
    const char *remark = strstr(name, " (");
    StringId type = remark ? trace_intern(meanings->trace, name, (size_t)(remark - name)) : meaning->name;
    make_layer(meanings, meaning, SOURCE_KERNEL, meaning->name, type);
    meaning->title = meaning->layer_type;
    meaning->category = CATEGORY_COPY;
    meaning->part = part;
}

/* "nn.Module: Linear_3" is instance 3 of the class Linear. */
static void read_module(const Meanings *meanings, Meaning *meaning, const char *name) {
    const char *instance = text_after(name, "nn.Module: ");
    instance = instance ? instance : name;
    const char *suffix = strrchr(instance, '_');
    bool numbered = suffix && suffix[1] && !suffix[1 + strspn(suffix + 1, "0123456789")];
    StringId type =
        trace_intern(meanings->trace, instance, numbered ? (size_t)(suffix - instance) : strlen(instance));
    make_layer(meanings, meaning, SOURCE_MODULE, trace_string(meanings->trace, instance), type);
    meaning->excludes_networks = rules_match(meanings->rules, RULE_LOSS, trace_text(meanings->trace, type));
    meaning->network = meaning->layer_type;
}

/* TYPE:NAME, where the type may itself hold "::". */
void read_layer_annotation(const Meanings *meanings, Meaning *meaning, const char *text) {
    const char *colon = strchr(text, ':');
    while (colon && colon[1] == ':')
        colon = strchr(colon + 2, ':');
    StringId type = trace_intern(meanings->trace, text, colon ? (size_t)(colon - text) : strlen(text));
    make_layer(meanings, meaning, SOURCE_ANNOTATION,
               colon && colon[1] ? trace_string(meanings->trace, colon + 1) : type, type);
}

static StringId up_to_hash(const Meanings *meanings, const char *text) {
    return trace_intern(meanings->trace, text, strcspn(text, "#"));
}

static bool read_annotation(const Meanings *meanings, Meaning *meaning, const char *name) {
    const char *rest;
    if ((rest = text_after(name, "predict:")) && *rest) {
        meaning->network = meaning->title = trace_string(meanings->trace, rest);
    } else if ((rest = text_after(name, "layer:")) && *rest) {
        read_layer_annotation(meanings, meaning, rest);
    } else if ((rest = text_after(name, "loop:")) && *rest) {
        meaning->loop = meaning->title = trace_string(meanings->trace, rest);
    } else if (!strcmp(name, "iteration")) {
        meaning->is_iteration = meaning->needs_loop_range = true;
        meaning->loop = meaning->name;
    } else if (*name && rules_match(meanings->rules, RULE_ITERATION, name)) {
        meaning->is_iteration = true;
        meaning->loop = *name == '#' ? meaning->name : up_to_hash(meanings, name);
    } else {
        return read_framework_layer(meanings, meaning, name);
    }
    if (meaning->loop)
        meaning->row = ROW_LOOPS;
    return true;
}

/* "aten::mul, seq = 46174, op_id = 993406" is an aten::mul. */
static StringId without_counters(Trace *trace, StringId id) {
    static const char *const counters[] = {", seq = ", ", op_id = ", ", sizes = ", ", input_op_ids = "};
    const char *name = trace_text(trace, id);
    for (const char *comma = strchr(name, ','); comma; comma = strchr(comma + 1, ','))
        for (size_t i = 0; i < LENGTH(counters); i++)
            if (text_after(comma, counters[i]))
                return trace_intern(trace, name, (size_t)(comma - name));
    return id;
}

static void read_operator(const Meanings *meanings, Meaning *meaning, const char *name) {
    make_layer(meanings, meaning, SOURCE_OPERATOR, meaning->name, 0);
    meaning->title = trace_string(meanings->trace, without_namespace(name));
}

static void read_library_call(const Meanings *meanings, Meaning *meaning, const char *name) {
    StringId type = 0;
    read_library_shapes(meanings->trace, name, meaning, &type);
    make_layer(meanings, meaning, SOURCE_LIBRARY, meaning->name, type);
    meaning->title = meaning->layer_type;
}

/* In 2021 traces annotations are operator events too, so both kinds come here. */
static void read_range(const Meanings *meanings, Meaning *meaning, EventKind kind, const char *domain) {
    const Rules *rules = meanings->rules;
    meaning->name = meaning->title = without_counters(meanings->trace, meaning->name);
    const char *name = trace_text(meanings->trace, meaning->name);
    meaning->row = ROW_FUNCTIONS;
    bool is_generated = read_coder_range(meanings, meaning, name);
    if (read_annotation(meanings, meaning, name) || read_phase_range(meanings, meaning, name, domain) ||
        is_generated)
        return;

    meaning->in_engine_domain = rules_match(rules, RULE_ENGINE_DOMAIN, domain);
    if (rules_match(rules, RULE_OPERATOR, name) ||
        (kind == EVENT_OPERATOR && strstr(name, "::") && !rules_match(rules, RULE_OPERATOR_WRAPPER, name)))
        read_operator(meanings, meaning, name);
    else if (rules_match(rules, RULE_PREDICT, name))
        meaning->network = meaning->name;
    else if (meaning->in_engine_domain)
        read_tensorrt_layer(meanings, meaning, name);
    else if (rules_match(rules, RULE_LIBRARY_DOMAIN, domain) &&
             !rules_match(rules, RULE_LIBRARY_HOUSEKEEPING, name))
        read_library_call(meanings, meaning, name);
}

static void read_api_call(const Meanings *meanings, Meaning *meaning, const char *name) {
    uint32_t part = rules_classify(meanings->rules, RULE_API_CALL, name);
    meaning->part = part == NO_ID ? CPU_OTHER_CALL : part;
    if (rules_match(meanings->rules, RULE_GRAPH_LAUNCH, name))
        meaning->network = meaning->name;
}

static void read_meaning(const Meanings *meanings, Meaning *meaning, const Event *event, StringId domain) {
    static const RowKind rows[EVENT_KIND_COUNT] = {
        [EVENT_PYTHON] = ROW_PYTHON, [EVENT_MODULE] = ROW_LAYERS,        [EVENT_RUNTIME] = ROW_API,
        [EVENT_DRIVER] = ROW_API,    [EVENT_MARK] = ROW_MARKS,           [EVENT_OVERHEAD] = ROW_OVERHEAD,
        [EVENT_KERNEL] = ROW_STREAM, [EVENT_GPU_RANGE] = ROW_GPU_RANGES, [EVENT_COPY] = ROW_STREAM,
        [EVENT_MEMSET] = ROW_STREAM, [EVENT_GPU_WAIT] = ROW_GPU_WAITS,
    };
    const char *name = trace_text(meanings->trace, event->name);
    *meaning = (Meaning){.name = event->name, .title = event->name, .category = CATEGORY_OTHER};
    if (event->flags & FLAG_INFERRED) {
        meaning->is_iteration = true;
        meaning->loop = event->name;
        meaning->row = ROW_LOOPS;
        return;
    }
    if (event->kind == EVENT_RANGE || event->kind == EVENT_OPERATOR) {
        read_range(meanings, meaning, event->kind, trace_text(meanings->trace, domain));
        return;
    }
    if (event->kind == EVENT_MODULE)
        read_module(meanings, meaning, name);
    else if (event->kind == EVENT_MARK)
        read_coder_mark(meanings, meaning, name);
    else if (kind_is_api_call(event->kind))
        read_api_call(meanings, meaning, name);
    else if (event->kind == EVENT_KERNEL)
        read_kernel(meanings, meaning, name);
    else if (kind_is_gpu_operation(event->kind))
        read_transfer(meanings, meaning, name, event->kind == EVENT_COPY ? GPU_COPY : GPU_MEMSET);
    meaning->row = rows[event->kind];
}

const Meaning *meaning_of(Meanings *meanings, const Event *event) {
    StringId domain = trace_event_detail(meanings->trace, event)->domain;
    const uint32_t key[] = {event->name, event->kind, domain, event->flags & FLAG_INFERRED};
    uint32_t id = pool_intern_inline(&meanings->keys, key, sizeof key);
    if (id == meanings->known.count) {
        Meaning *meaning = arena_new(&meanings->arena, sizeof *meaning);
        read_meaning(meanings, meaning, event, domain);
        array_push(&meanings->known, meaning);
    }
    return meanings->known.items[id];
}

void meanings_free(Meanings *meanings) {
    pool_free(&meanings->keys);
    array_free(&meanings->known);
    arena_free(&meanings->arena);
}
