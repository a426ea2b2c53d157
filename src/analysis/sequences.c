#include "analysis/sequences.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    StringId name; /* 0 if it has no counters */
    bool is_node;
    int64_t number;
} Stripped;

/* Where a counter ends, or NULL if `text` starts with none. */
static const char *after_counter(const char *text, int64_t *number) {
    const char *value = text_after(text, ", seq = ");
    if (value)
        *number = strtoll(value, NULL, 10);
    else if (text_after(text, ", input_op_ids = "))
        return text + strlen(text);
    else if (!(value = text_after(text, ", op_id = ")))
        return NULL;
    return value + strspn(value, "-0123456789");
}

static Stripped strip(Trace *trace, const Rules *rules, const char *name, Buffer *kept) {
    Stripped stripped = {.number = -1};
    kept->count = 0;
    const char *rest = name;
    for (const char *comma = strchr(rest, ','); comma;) {
        const char *end = after_counter(comma, &stripped.number);
        if (end) {
            buffer_append(kept, rest, (size_t)(comma - rest));
            if (rest == name)
                stripped.is_node = rules_match(rules, RULE_BACKWARD, buffer_text(kept));
            rest = end;
        }
        comma = strchr(end ? end : comma + 1, ',');
    }
    if (rest != name) {
        buffer_append_string(kept, rest);
        stripped.name = trace_string(trace, buffer_text(kept));
    }
    return stripped;
}

void strip_operator_counters(Trace *trace, const Rules *rules) {
    uint32_t count = pool_count(&trace->strings);
    Stripped *names = NULL;
    Buffer scratch = {0};
    for (StringId id = 0; id < count; id++) {
        Stripped stripped = strip(trace, rules, trace_text(trace, id), &scratch);
        if (stripped.name && !names)
            names = memory_new(count, sizeof *names);
        if (stripped.name)
            names[id] = stripped;
    }
    for (size_t i = 0; names && i < trace->events.count; i++) {
        Event *event = &trace->events.items[i];
        const Stripped *stripped = &names[event->name];
        if (stripped->name && kind_is_host_range(event->kind)) {
            event->name = stripped->name;
            event_set_sequence(event, stripped->number, stripped->is_node);
        }
    }
    array_free(&scratch);
    free(names);
}

typedef struct {
    uint64_t key; /* the process and the number */
    int64_t start;
    uint32_t event;
} Operator;

typedef struct {
    const Analysis *analysis;
    ARRAY(Operator) operators;
    Pool ballots; /* (PyTorch's thread id, track) */
    TimeArray votes;
} Linker;

/* Threads count separately, so several may use one number. More than this many are not told apart. */
enum { MOST_CANDIDATES = 64 };

static Operator entry_for(const Analysis *analysis, uint32_t id) {
    const Event *event = analysis_event(analysis, id);
    return (Operator){(uint64_t)analysis_id_space(analysis, id) << 32 | (event->correlation & SEQUENCE_MASK),
                      event->start, id};
}

static int by_key_and_start(const void *left, const void *right) {
    const Operator *a = left, *b = right;
    if (a->key != b->key)
        return COMPARE(a->key, b->key);
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->event, b->event);
}

/* Every operator shows the counter, and the one that makes a node raises it. So on each thread the last
 * operator with a number is the maker. Gives those that came before the node, latest first. */
static size_t find_candidates(const Linker *linker, uint32_t node, uint32_t candidates[MOST_CANDIDATES]) {
    if (!linker->operators.count)
        return 0;
    const Operator wanted = entry_for(linker->analysis, node);
    size_t end = array_count_before(&linker->operators, &wanted, by_key_and_start), count = 0;
    for (size_t i = end; i-- && end - i <= MOST_CANDIDATES && linker->operators.items[i].key == wanted.key;) {
        uint32_t event = linker->operators.items[i].event;
        size_t known = 0;
        while (known < count &&
               analysis_track(linker->analysis, candidates[known]) != analysis_track(linker->analysis, event))
            known++;
        if (known == count)
            candidates[count++] = event;
    }
    return count;
}

/* Whether "NativeBatchNormBackward0" is named after "aten::native_batch_norm". */
static bool named_after(const Analysis *analysis, uint32_t node, uint32_t forward) {
    const char *name = trace_text(analysis->trace, analysis_event(analysis, node)->name);
    const char *stem = trace_text(analysis->trace, analysis_event(analysis, forward)->name);
    for (stem = text_after(stem, "aten::") ? stem + strlen("aten::") : stem; *stem && *stem != ','; stem++)
        if (*stem != '_' && tolower((unsigned char)*stem) != tolower((unsigned char)*name++))
            return false;
    return true;
}

static int64_t *votes_for(Linker *linker, uint32_t node, uint32_t forward) {
    const uint32_t key[] = {analysis_event(linker->analysis, node)->correlation >> SEQUENCE_BITS,
                            analysis_event(linker->analysis, forward)->track};
    uint32_t id = pool_intern(&linker->ballots, key, sizeof key);
    if (id == linker->votes.count)
        array_push(&linker->votes, 0);
    return &linker->votes.items[id];
}

/* A node names its operator's thread by an id that the trace does not explain. The thread meant is the one
 * whose operators best fit all the nodes with that id. */
SequenceLinks link_sequences(const Analysis *analysis) {
    Linker linker = {.analysis = analysis};
    SequenceLinks links = {0};
    for (uint32_t id = 0; id < analysis->trace->events.count; id++) {
        if (is_backward_node(analysis_event(analysis, id)))
            array_push(&links, (SequenceLink){id, NO_ID});
        else if (analysis_event(analysis, id)->flags & FLAG_SEQUENCED)
            array_push(&linker.operators, entry_for(analysis, id));
    }
    if (links.count)
        array_sort(&linker.operators, by_key_and_start);
    uint32_t candidates[MOST_CANDIDATES];
    array_each (link, &links)
        for (size_t i = find_candidates(&linker, link->node, candidates); i--;)
            *votes_for(&linker, link->node, candidates[i]) +=
                1 + named_after(analysis, link->node, candidates[i]);
    array_each (link, &links) {
        int64_t most = 0;
        for (size_t i = find_candidates(&linker, link->node, candidates); i--;) {
            int64_t votes = *votes_for(&linker, link->node, candidates[i]);
            link->forward = votes >= most ? candidates[i] : link->forward;
            most = MAX(most, votes);
        }
    }
    array_free(&linker.operators);
    pool_free(&linker.ballots);
    array_free(&linker.votes);
    return links;
}

static int by_node(const void *left, const void *right) {
    return COMPARE(((const SequenceLink *)left)->node, ((const SequenceLink *)right)->node);
}

uint32_t forward_of(const SequenceLinks *links, uint32_t node) {
    const SequenceLink wanted = {node, NO_ID};
    size_t at = array_count_before(links, &wanted, by_node);
    return at < links->count && links->items[at].node == node ? links->items[at].forward : NO_ID;
}
