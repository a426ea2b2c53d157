#include "analysis/framework_layers.h"

#include "base/text.h"
#include "base/units.h"

#include <string.h>

/* Cuts the text's last part off if it has this key, and returns its value. */
static const char *take_part(char *text, const char *key) {
    char *part = strstr(text, key);
    if (!part)
        return "";
    *part = '\0';
    return part + strlen(key);
}

bool read_framework_layer(const Meanings *meanings, Meaning *meaning, const char *name) {
    const char *module = text_after(name, "module:"), *rest = module ? module : text_after(name, "node:");
    if (!rest || !strchr(rest, ':'))
        return false;
    Trace *trace = meanings->trace;
    char *type = memory_copy_string(rest), *path = strchr(type, ':');
    *path++ = '\0';
    meaning->provider = trace_string(trace, take_part(path, ", provider = "));
    meaning->has_parameters =
        parse_integer(take_part(path, ", parameters = "), &meaning->parameters) && meaning->parameters >= 0;
    meaning->shapes = trace_string(trace, take_part(path, ", input = "));
    make_layer(meanings, meaning, module ? SOURCE_MODULE : SOURCE_ENGINE, trace_string(trace, path),
               trace_string(trace, type));
    meaning->name = meaning->layer_name;
    if (module) {
        meaning->network = meaning->layer_type;
        meaning->excludes_networks = rules_match(meanings->rules, RULE_LOSS, type);
    }
    free(type);
    return true;
}

void note_framework_facts(Layer *layer, const Meaning *meaning) {
    if (meaning->provider)
        layer->provider = meaning->provider;
    if (meaning->has_parameters) {
        layer->has_parameters = true;
        layer->parameters = meaning->parameters;
    }
}
