/* Pairs the categories, types, layers and kernels of two sides by name. */
#include "profile/compare_parts.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static const char *kept(Matcher *matcher, const char *text) {
    return text ? arena_copy(&matcher->comparison->arena, text, strlen(text)) : NULL;
}

static uint32_t intern_row(Pool *keys, const char *name, const char *type) {
    Buffer key = {0};
    buffer_append(&key, name, strlen(name) + 1);
    buffer_append_string(&key, type ? type : "");
    uint32_t index = pool_intern(keys, key.items, key.count);
    array_free(&key);
    return index;
}

static Difference *row_named(Matcher *matcher, Level level, const char *name, const char *type,
                             Category category) {
    Differences *rows = &matcher->comparison->levels[level];
    uint32_t index = intern_row(&matcher->keys[level], name, type);
    if (index >= rows->count)
        array_push(rows, (Difference){kept(matcher, name), kept(matcher, type), .category = category});
    return &rows->items[index];
}

static void add_amount(Amount *amount, int64_t calls, int64_t ns, bool whole_run) {
    *(whole_run ? &amount->total_calls : &amount->calls) += (double)calls;
    *(whole_run ? &amount->total_ns : &amount->ns) += (double)ns;
}

void matcher_add(Matcher *matcher, int side, Profile *profile, const Totals *totals, bool whole_run) {
    array_each (total, &totals->layers) {
        const Layer *layer = profile_layer(profile, total->layer);
        const char *type = profile_string(profile, layer->type);
        const char *names[] = {category_names[layer->category], type, profile_string(profile, layer->name)};
        int64_t ns = matcher->comparison->by_gpu_time ? total->gpu_ns : total->cpu_ns;
        matcher->comparison->has_named_layers |=
            ns && layer->source != SOURCE_KERNEL && layer->name != layer->type;
        for (Level level = LEVEL_CATEGORY; ns && level <= LEVEL_LAYER; level++) {
            Difference *row =
                row_named(matcher, level, names[level], level == LEVEL_LAYER ? type : NULL, layer->category);
            add_amount(&row->sides[side], total->calls, ns, whole_run);
        }
    }
    array_each (total, &totals->operations) {
        const Label *label = profile_label(profile, total->label);
        if (label->kind != EVENT_KERNEL || !matcher->comparison->has_operations)
            continue;
        Difference *row =
            row_named(matcher, LEVEL_KERNEL, profile_string(profile, label->name), NULL, label->category);
        add_amount(&row->sides[side], total->calls, total->total_ns, whole_run);
    }
}

/* "triton_fused_add_12" gives "triton_fused_add_#". Template arguments, such as tile sizes, are no counters.
 */
static const char *without_counters(Buffer *out, const char *name) {
    out->count = 0;
    int depth = 0;
    for (const char *at = name; at && *at;) {
        size_t digits = strspn(at, "0123456789");
        bool alone = digits && !depth && (at == name || !isalnum((unsigned char)at[-1])) &&
                     !isalnum((unsigned char)at[digits]);
        depth += (*at == '<') - (*at == '>' && depth);
        buffer_append(out, alone ? "#" : at, alone ? 1 : MAX(digits, 1));
        at += MAX(digits, 1);
    }
    return buffer_text(out);
}

/* A bit for each side that has the row anywhere in its runs. */
static unsigned sides_of(const Difference *row) {
    unsigned sides = 0;
    for (int side = 0; side < SIDE_COUNT; side++)
        sides |= (unsigned)(row->sides[side].total_calls > 0 || row->sides[side].total_ns > 0) << side;
    return sides;
}

static void absorb(Difference *into, const Difference *row) {
    for (int side = 0; side < SIDE_COUNT; side++) {
        into->sides[side].calls += row->sides[side].calls;
        into->sides[side].ns += row->sides[side].ns;
        into->sides[side].total_calls += row->sides[side].total_calls;
        into->sides[side].total_ns += row->sides[side].total_ns;
    }
}

/* Only rows with no partner are joined, so Linear_3 and Linear_4 stay apart where both sides have them. */
static void join_renumbered(Matcher *matcher, Differences *rows) {
    enum { BOTH = 1 << BEFORE | 1 << AFTER };
    typedef struct {
        unsigned sides;
        Difference *joined;
    } Family;
    Pool keys = {0};
    Buffer name = {0}, type = {0};
    Family *families = memory_new(rows->count, sizeof *families);
    uint32_t *family_of = memory_new(rows->count, sizeof *family_of);
    for (size_t i = 0; i < rows->count; i++) {
        const Difference *row = &rows->items[i];
        family_of[i] =
            intern_row(&keys, without_counters(&name, row->name), without_counters(&type, row->type));
        families[family_of[i]].sides |= sides_of(row) == BOTH ? 0 : sides_of(row);
    }
    size_t count = 0;
    for (size_t i = 0; i < rows->count; i++) {
        Difference row = rows->items[i];
        Family *family = &families[family_of[i]];
        bool joins = family->sides == BOTH && sides_of(&row) != BOTH;
        if (joins && family->joined) {
            absorb(family->joined, &row);
            if (row.type && strcmp(row.type, family->joined->type) != 0)
                family->joined->type = kept(matcher, without_counters(&type, row.type));
            continue;
        }
        if (joins) {
            row.name = kept(matcher, without_counters(&name, row.name));
            family->joined = &rows->items[count];
        }
        rows->items[count++] = row;
    }
    rows->count = count;
    free(families);
    free(family_of);
    array_free(&name);
    array_free(&type);
    pool_free(&keys);
}

static int largest_change_first(const void *left, const void *right) {
    const Difference *a = left, *b = right;
    if (a->share != b->share)
        return COMPARE(b->share, a->share);
    if (a->sides[AFTER].ns != b->sides[AFTER].ns)
        return COMPARE(b->sides[AFTER].ns, a->sides[AFTER].ns);
    int by_name = strcmp(a->name, b->name);
    return by_name || !a->type ? by_name : strcmp(a->type, b->type);
}

void matcher_finish(Matcher *matcher, const int64_t units[SIDE_COUNT], const int64_t runs[SIDE_COUNT]) {
    for (Level level = 0; level < LEVEL_COUNT; level++) {
        Differences *rows = &matcher->comparison->levels[level];
        pool_free(&matcher->keys[level]);
        join_renumbered(matcher, rows);
        double changes = 0;
        array_each (row, rows) {
            for (int side = 0; side < SIDE_COUNT; side++) {
                row->sides[side].calls /= (double)MAX(units[side], 1);
                row->sides[side].ns /= (double)MAX(units[side], 1);
                row->sides[side].total_calls /= (double)runs[side];
                row->sides[side].total_ns /= (double)runs[side];
            }
            changes += fabs(difference_ns(row));
        }
        array_each (row, rows)
            row->share = changes > 0 ? fabs(difference_ns(row)) / changes : 0;
        array_sort(rows, largest_change_first);
    }
}

double matched_share(const Differences *rows) {
    double least = 1;
    for (int side = 0; side < SIDE_COUNT; side++) {
        double matched = 0, all = 0;
        array_each (row, rows) {
            all += row->sides[side].ns;
            matched += amount_is_present(&row->sides[!side]) ? row->sides[side].ns : 0;
        }
        least = all > 0 ? MIN(least, matched / all) : least;
    }
    return least;
}
