#include "analysis/loop_tokens.h"

#include "analysis/passes.h"
#include "base/buffer.h"

#include <ctype.h>
#include <string.h>

static uint32_t symbol_for(Tokenizer *tokenizer, const char *text, bool keep_digits) {
    Buffer key = {0};
    for (; *text; text++)
        buffer_append(&key, text, keep_digits || !isdigit((unsigned char)*text));
    uint32_t symbol = pool_intern(&tokenizer->symbols, buffer_text(&key), key.count);
    array_free(&key);
    return symbol;
}

static NameFacts read_name(Tokenizer *tokenizer, Event event) {
    Trace *trace = tokenizer->analysis->trace;
    NameFacts facts = {.known = true, .is_token = true};
    if (kind_is_host_range(event.kind)) {
        const Meaning *meaning = meaning_of(&tokenizer->meanings, &event);
        facts.is_iteration = meaning->is_iteration;
        facts.is_token = !meaning->loop;
        facts.is_network = meaning->network;
        facts.is_backward = meaning->excludes_networks && event.kind != EVENT_MODULE;
    }
    const char *name = trace_text(trace, event.name);
    if (kind_is_api_call(event.kind)) {
        /* Events are waited on inside a step too, and only when they are late. */
        facts.is_token = meaning_of(&tokenizer->meanings, &event)->part == CPU_WAIT && !strstr(name, "Event");
        facts.traits = TOKEN_WAIT;
    } else if (event.kind == EVENT_KERNEL) {
        facts.traits = TOKEN_KERNEL;
        if (rules_match(tokenizer->meanings.rules, RULE_COMMUNICATION, name))
            facts.traits |= strcasestr(name, "AllReduce") ? TOKEN_ALL_REDUCE : TOKEN_SHARDING;
    } else if (event.kind == EVENT_COPY) {
        facts.traits = strstr(name, "HtoD") ? TOKEN_UPLOAD : strstr(name, "DtoH") ? TOKEN_WAIT : 0;
    } else if (event.kind == EVENT_RANGE &&
               rules_match(tokenizer->meanings.rules, RULE_NUMBERED_LAYER, name)) {
        facts.traits = TOKEN_NUMBERED_LAYER;
    }
    facts.symbol = symbol_for(tokenizer, name, true);
    facts.stem = kind_is_host_range(event.kind) ? symbol_for(tokenizer, name, false) : facts.symbol;
    return facts;
}

const NameFacts *name_facts(Tokenizer *tokenizer, const Event *event) {
    if (!tokenizer->names)
        tokenizer->names = pool_count(&tokenizer->analysis->trace->strings);
    if (!tokenizer->facts[event->kind])
        tokenizer->facts[event->kind] = memory_new(tokenizer->names, sizeof(NameFacts));
    NameFacts *facts = &tokenizer->facts[event->kind][event->name];
    if (!facts->known)
        *facts = read_name(tokenizer, *event);
    return facts;
}

/* A launch is known by its first operation. Null if the event is no token. */
static const NameFacts *identify(Tokenizer *tokenizer, uint32_t id, size_t *launch, uint16_t *traits) {
    const Analysis *analysis = tokenizer->analysis;
    const Event *event = analysis_event(analysis, id);
    const NameFacts *first = NULL;
    for (; *launch < analysis->launches.count && analysis->launches.items[*launch].launch == id; ++*launch) {
        const NameFacts *facts =
            name_facts(tokenizer, analysis_event(analysis, analysis->launches.items[*launch].operation));
        *traits |= facts->traits | (first ? TOKEN_GRAPH : 0);
        first = first ? first : facts;
    }
    if (first || event->kind == EVENT_PYTHON || event->kind > EVENT_DRIVER || event->flags & FLAG_DETACHED)
        return first;
    first = name_facts(tokenizer, event);
    *traits = first->traits;
    return first->is_token ? first : NULL;
}

void tokenize_thread(Tokenizer *tokenizer, uint32_t track, TokenArray *tokens) {
    const Analysis *analysis = tokenizer->analysis;
    uint32_t first = (uint32_t)analysis->track_starts[track];
    size_t launch = launches_during(analysis, first).first;
    TimeArray open = {0}; /* the ends of the ranges around */
    int64_t network_end = 0, quiet_since = 0;
    tokens->count = 0;
    for (uint32_t id = first; id < analysis->track_starts[track + 1]; id++) {
        const Event *event = analysis_event(analysis, id);
        uint16_t traits = 0;
        const NameFacts *facts = identify(tokenizer, id, &launch, &traits);
        if (!facts)
            continue;
        while (open.count && (*array_last(&open) <= event->start || *array_last(&open) < event->end))
            open.count--;
        array_push(tokens, (Token){id, facts->symbol, facts->stem,
                                   (uint32_t)CLAMP(event->start - quiet_since, 0, UINT32_MAX),
                                   (uint16_t)MIN(open.count, UINT16_MAX),
                                   traits | (event->start < network_end ? TOKEN_IN_NETWORK : 0)});
        quiet_since = kind_is_api_call(event->kind) ? event->end : event->start;
        if (kind_is_host_range(event->kind))
            array_push(&open, event->end);
        if (facts->is_network)
            network_end = MAX(network_end, event->end);
    }
    array_free(&open);
}

void tokenizer_free(Tokenizer *tokenizer) {
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++)
        free(tokenizer->facts[kind]);
    meanings_free(&tokenizer->meanings);
    pool_free(&tokenizer->symbols);
}
