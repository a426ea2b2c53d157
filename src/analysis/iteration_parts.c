#include "analysis/iteration_parts.h"

#include <ctype.h>
#include <string.h>

static void add_time(Aligner *aligner, PartKey key, int64_t start, int64_t end) {
    uint32_t id = pool_intern(&aligner->keys, &key, sizeof key);
    if (id == aligner->parts.count)
        array_push(&aligner->parts, (IterationPart){.key = key});
    IterationPart *part = &aligner->parts.items[id];
    int which = aligner->which;
    part->ns[which] += end - start;
    part->calls[which]++;
    if (end - start >= part->end[which] - part->start[which]) {
        part->start[which] = start;
        part->end[which] = end;
    }
}

void aligner_add_operation(Aligner *aligner, const Label *label, int64_t start, int64_t end) {
    add_time(aligner, (PartKey){WHERE_GPU, label->title, 0, 0}, start, end);
}

void aligner_add_host_event(Aligner *aligner, const Label *label, const Layer *layer, uint32_t lane,
                            int64_t start, int64_t end) {
    const Scope *iteration = aligner->iteration;
    bool is_around = start < iteration->start && end >= iteration->end;
    if (label->flags & FLAG_DETACHED || is_around)
        return;
    StringId title = !layer ? 0 : layer->source == SOURCE_KERNEL ? layer->type : layer->name;
    array_push(&aligner->events, (AlignedEvent){MAX(start, iteration->start), MIN(end, iteration->end), label,
                                                title, lane, false});
}

static int outer_first(const void *left, const void *right) {
    const AlignedEvent *a = left, *b = right;
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    if (a->end != b->end)
        return COMPARE(b->end, a->end);
    return a->label->kind != b->label->kind ? COMPARE(a->label->kind, b->label->kind)
                                            : COMPARE(a->lane, b->lane);
}

/* Gives the time from `now` to `until` to the innermost open event. */
static void add_stretch(Aligner *aligner, Where where, int64_t now, int64_t until, const AlignedEvent *next) {
    const AlignedEvent *inner = aligner->open.count ? array_last(&aligner->open) : NULL;
    PartKey key = {where, 0, inner ? inner->label->title : 0, next ? next->label->title : 0};
    if (inner && !inner->has_children) {
        /* A launch is known by what it launched, where nothing else names it. */
        StringId layer = kind_is_api_call(inner->label->kind) ? inner->layer : 0;
        key = (PartKey){where, inner->label->title,
                        layer || aligner->open.count == 1 ? layer : inner[-1].label->title, 0};
    } else if (!inner && next && kind_is_api_call(next->label->kind) && next->layer) {
        key.before = next->layer;
    }
    if (until > now && (inner || where == WHERE_HOST))
        add_time(aligner, key, now, until);
}

static int64_t close_until(Aligner *aligner, Where where, int64_t now, int64_t time) {
    for (; aligner->open.count && array_last(&aligner->open)->end <= time; aligner->open.count--) {
        add_stretch(aligner, where, now, array_last(&aligner->open)->end, NULL);
        now = MAX(now, array_last(&aligner->open)->end);
    }
    return now;
}

void aligner_end_thread(Aligner *aligner, bool runs_the_iteration) {
    Where where = runs_the_iteration ? WHERE_HOST : WHERE_OTHER_THREAD;
    int64_t now = aligner->iteration->start;
    array_sort(&aligner->events, outer_first);
    array_each (event, &aligner->events) {
        now = close_until(aligner, where, now, event->start);
        if (aligner->open.count)
            array_last(&aligner->open)->has_children = true;
        add_stretch(aligner, where, now, event->start, event);
        now = MAX(now, event->start);
        array_push(&aligner->open, *event);
    }
    now = close_until(aligner, where, now, aligner->iteration->end);
    add_stretch(aligner, where, now, aligner->iteration->end, NULL);
    aligner->events.count = 0;
}

/* "read 190" in one iteration is "read 40" in the other. "layer 1" and "layer 2", which are in both, are not
 * each other. */
typedef struct {
    Strings strings;
    Pool used[2]; /* the names in each iteration */
    Pool stems;
} Counterparts;

static uint32_t counterpart_id(Counterparts *counterparts, StringId name) {
    bool in_both = pool_find(&counterparts->used[0], &name, sizeof name) != NO_ID &&
                   pool_find(&counterparts->used[1], &name, sizeof name) != NO_ID;
    Buffer stem = {0};
    buffer_append_string(&stem, in_both ? "=" : "~");
    for (const char *at = counterparts->strings.text(counterparts->strings.owner, name); *at; at++) {
        array_push(&stem, *at);
        if (!in_both && strchr(" #=:_", *at))
            while (isdigit((unsigned char)at[1]))
                at++;
    }
    uint32_t id = pool_intern(&counterparts->stems, stem.items, stem.count);
    array_free(&stem);
    return id;
}

/* The sum keeps the name that has the chosen iteration's longest instance. */
static void add_part(IterationPart *sum, const IterationPart *part) {
    for (int which = 0; which < 2; which++) {
        if (part->end[which] - part->start[which] > sum->end[which] - sum->start[which]) {
            sum->key = which ? sum->key : part->key;
            sum->start[which] = part->start[which];
            sum->end[which] = part->end[which];
        }
        sum->ns[which] += part->ns[which];
        sum->calls[which] += part->calls[which];
    }
}

static void merge_counterparts(IterationPartArray *parts, Strings strings) {
    Counterparts counterparts = {.strings = strings};
    array_each (part, parts) {
        const StringId names[] = {part->key.name, part->key.within, part->key.before};
        for (int which = 0; which < 2; which++)
            for (size_t i = 0; part->calls[which] && i < LENGTH(names); i++)
                pool_intern(&counterparts.used[which], &names[i], sizeof names[i]);
    }
    Pool keys = {0};
    size_t kept = 0;
    array_each (part, parts) {
        PartKey key = part->key;
        /* A number in a kernel's name makes it another kernel. */
        if (key.where != WHERE_GPU) {
            key.name = counterpart_id(&counterparts, key.name);
            key.within = counterpart_id(&counterparts, key.within);
            key.before = counterpart_id(&counterparts, key.before);
        }
        uint32_t id = pool_intern(&keys, &key, sizeof key);
        if (id == kept)
            parts->items[kept++] = *part;
        else
            add_part(&parts->items[id], part);
    }
    parts->count = kept;
    pool_free(&keys);
    pool_free(&counterparts.used[0]);
    pool_free(&counterparts.used[1]);
    pool_free(&counterparts.stems);
}

static int64_t extra_ns(const IterationPart *part) {
    return part->ns[0] - part->ns[1];
}

/* Own code is known by what follows it, so an added event renames the usual code before it. Such a part goes
 * back to the own code of the same caller that shrank most. */
static void merge_renamed_code(IterationPartArray *parts) {
    Pool callers = {0};
    ARRAY(IterationPart *) shrunk = {0}; /* by caller */
    for (int merging = 0; merging <= 1; merging++) {
        array_each (part, parts) {
            if (part->key.name)
                continue;
            const uint32_t caller[] = {part->key.where, part->key.within};
            uint32_t id = pool_intern(&callers, caller, sizeof caller);
            while (shrunk.count <= id)
                array_push(&shrunk, part);
            IterationPart *usual = shrunk.items[id];
            if (!merging) {
                shrunk.items[id] = extra_ns(part) < extra_ns(usual) ? part : usual;
            } else if (!part->calls[1] && extra_ns(usual) < 0 && -2 * extra_ns(usual) >= extra_ns(part)) {
                add_part(usual, part);
                part->ns[0] = 0;
            }
        }
    }
    array_free(&shrunk);
    pool_free(&callers);
}

static int most_added_first(const void *left, const void *right) {
    const IterationPart *a = left, *b = right;
    int order = COMPARE(extra_ns(b), extra_ns(a));
    if (order)
        return order;
    return a->key.where != b->key.where ? COMPARE(a->key.where, b->key.where)
                                        : COMPARE(a->start[0], b->start[0]);
}

IterationPartArray aligner_finish(Aligner *aligner, Strings strings) {
    merge_counterparts(&aligner->parts, strings);
    merge_renamed_code(&aligner->parts);
    size_t kept = 0;
    array_each (part, &aligner->parts)
        if (extra_ns(part))
            aligner->parts.items[kept++] = *part;
    aligner->parts.count = kept;
    array_sort(&aligner->parts, most_added_first);
    array_free(&aligner->events);
    array_free(&aligner->open);
    pool_free(&aligner->keys);
    return aligner->parts;
}

void describe_part(Buffer *out, Strings strings, const PartKey *key) {
    buffer_append_string(out, key->name ? strings.text(strings.owner, key->name) : "own code");
    if (key->within)
        buffer_printf(out, " in %s", strings.text(strings.owner, key->within));
    if (key->before)
        buffer_printf(out, "%s before %s", key->within ? "," : "", strings.text(strings.owner, key->before));
    else if (!key->name)
        buffer_append_string(out, key->within ? ", at its end" : " at the end");
}
