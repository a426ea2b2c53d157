#include "analysis/repeat_search.h"
#include "base/pool.h"

#include <string.h>

enum { MOST_CANDIDATES = 16, SAMPLED_SEGMENTS = 31, TYPICAL_TRIES = 8, PHRASE = 8, PHRASE_KEYS = 1 << 14 };

/* Segments are alike if they differ in under this share, or less where few symbols make matches cheap. */
static const double TOLERANCE = 0.3;

static void make_room(RepeatFinder *finder, size_t symbols) {
    while (finder->uses.count < symbols)
        array_push(&finder->uses, (SymbolUse){0});
}

static void forget_uses(RepeatFinder *finder) {
    array_each (key, &finder->seen)
        finder->uses.items[*key] = (SymbolUse){0};
    finder->seen.count = 0;
}

/* Links each key to its next use, and adds up the gaps that are about as long as the one before. */
static void survey(RepeatFinder *finder, const uint32_t *keys, size_t count) {
    forget_uses(finder);
    array_reserve(&finder->next, count);
    for (uint32_t at = 0; at < count; at++) {
        make_room(finder, (size_t)keys[at] + 1);
        SymbolUse *use = &finder->uses.items[keys[at]];
        finder->next.items[at] = NO_ID;
        if (use->count++) {
            uint32_t gap = at - use->last, longer = MAX(gap, use->gap);
            use->regular += !use->gap || longer - MIN(gap, use->gap) <= longer / 4 ? gap : 0;
            use->gap = gap;
            finder->next.items[use->last] = at;
        } else {
            use->first = at;
            array_push(&finder->seen, keys[at]);
        }
        use->last = at;
    }
}

size_t stamp_symbols(RepeatFinder *finder, Sequence sequence) {
    size_t distinct = 0;
    finder->stamp++;
    for (size_t i = 0; i < sequence.count; i++) {
        distinct += finder->uses.items[sequence.symbols[i]].stamp != finder->stamp;
        finder->uses.items[sequence.symbols[i]].stamp = finder->stamp;
    }
    return distinct;
}

/* "batch 7" and "batch 8" are one symbol, but "fc1" and "fc2" stay apart where each comes again. */
static void choose_symbols(Search *search) {
    RepeatFinder *finder = search->finder;
    array_reserve(&finder->symbols, search->count);
    uint32_t *symbols = finder->symbols.items;
    for (size_t i = 0; i < search->count; i++)
        symbols[i] = search->tokens[i].symbol;
    survey(finder, symbols, search->count);
    bool changed = false;
    array_each (symbol, &finder->seen) {
        const SymbolUse *use = &finder->uses.items[*symbol];
        if (use->count == 1 && search->tokens[use->first].stem != *symbol) {
            symbols[use->first] = search->tokens[use->first].stem;
            changed = true;
        }
    }
    if (changed)
        survey(finder, symbols, search->count);
    array_each (symbol, &finder->seen) {
        double share = finder->uses.items[*symbol].count / (double)search->count;
        search->chance += share * share;
    }
    search->symbols = symbols;
}

/* Where every symbol comes several times in a repetition, some phrase still comes once. */
static void survey_phrases(const Search *search) {
    RepeatFinder *finder = search->finder;
    array_reserve(&finder->keys, search->count);
    for (size_t i = 0; i + PHRASE <= search->count; i++)
        finder->keys.items[i] = hash_bytes(search->symbols + i, PHRASE * sizeof(uint32_t)) % PHRASE_KEYS;
    survey(finder, finder->keys.items, search->count - PHRASE + 1);
}

static uint64_t promise_of(const SymbolUse *use) {
    return (uint64_t)use->regular * use->count / (use->count - 1);
}

/* The most evenly spaced keys, one for each count. */
static size_t shortlist(const Search *search, SymbolUse list[MOST_CANDIDATES]) {
    size_t listed = 0;
    array_each (key, &search->finder->seen) {
        const SymbolUse *use = &search->finder->uses.items[*key];
        if (use->count < search->least)
            continue;
        size_t rival = 0, weakest = 0;
        for (; rival < listed && list[rival].count != use->count; rival++)
            weakest = promise_of(&list[rival]) < promise_of(&list[weakest]) ? rival : weakest;
        rival = rival < MOST_CANDIDATES ? rival : weakest;
        if (rival == listed)
            list[listed++] = *use;
        else if (promise_of(use) > promise_of(&list[rival]))
            list[rival] = *use;
    }
    return listed;
}

static void gather_anchors(RepeatFinder *finder, uint32_t first) {
    finder->anchors.count = 0;
    for (uint32_t at = first; at != NO_ID; at = finder->next.items[at])
        array_push(&finder->anchors, at);
}

static Sequence segment(const Search *search, size_t index) {
    const uint32_t *anchors = search->finder->anchors.items;
    return search_slice(search, anchors[index], anchors[index + 1]);
}

static bool alike(const Search *search, Sequence left, Sequence right) {
    return sequences_alike(left, right, 1 - TOLERANCE * (1 - search->chance) * (1 - search->chance) - 1e-9);
}

static int ascending(const void *left, const void *right) {
    return COMPARE(*(const size_t *)left, *(const size_t *)right);
}

/* One of the median length, and if possible like the one before it. */
static size_t typical_segment(const Search *search, size_t segments) {
    size_t lengths[SAMPLED_SEGMENTS], sampled = MIN(segments, SAMPLED_SEGMENTS), fallback = 0;
    for (size_t i = 0; i < sampled; i++)
        lengths[i] = segment(search, i * segments / sampled).count;
    qsort(lengths, sampled, sizeof *lengths, ascending);
    for (size_t index = segments, tries = 0; index-- && tries < TYPICAL_TRIES;) {
        if (segment(search, index).count != lengths[(sampled - 1) / 2])
            continue;
        if (index && alike(search, segment(search, index - 1), segment(search, index)))
            return index;
        fallback = tries++ ? fallback : index;
    }
    return fallback;
}

/* In any long sequence something repeats by luck. The repeat must be most of it, or far less likely. */
static bool beats_chance(const Search *search, const Candidate *candidate, size_t odd) {
    enum { SAFETY = 1 << 16, COST_OF_ODD = 3 };
    if (candidate->score >= 3 * candidate->period && 4 * candidate->score >= 3 * search->count)
        return true;
    double expected = (double)search->count * SAFETY;
    for (size_t i = candidate->period + odd * COST_OF_ODD; i < candidate->score && expected >= 1; i++)
        expected *= search->chance;
    return expected < 1;
}

/* A batch is uploaded in one place, and perhaps its labels in another. More than that is weights, kept on
 * the host. */
static uint16_t traits_of(const Token *tokens, size_t count) {
    enum { MOST_BESIDE_BATCH = 3 };
    uint16_t traits = 0;
    size_t uploads = 0, together = 0, batch = 0;
    for (const Token *token = tokens; token < tokens + count; token++) {
        traits |= token->traits;
        uploads += (token->traits & TOKEN_UPLOAD) != 0;
        together = token->traits & TOKEN_UPLOAD ? together + 1 : token->traits & TOKEN_KERNEL ? 0 : together;
        batch = MAX(batch, together);
    }
    return uploads - batch > MOST_BESIDE_BATCH ? traits & ~TOKEN_UPLOAD : traits;
}

static bool evaluate(const Search *search, uint32_t first_anchor, Candidate *candidate) {
    gather_anchors(search->finder, first_anchor);
    const uint32_t *anchors = search->finder->anchors.items;
    size_t segments = search->finder->anchors.count - 1, typical = typical_segment(search, segments);
    Sequence body = segment(search, typical);
    *candidate = (Candidate){first_anchor, typical, typical, anchors[typical], body.count, .score = 0};
    candidate->traits = traits_of(search->tokens + candidate->typical, body.count);
    if (stamp_symbols(search->finder, body) < 2 && !(candidate->traits & TOKEN_GRAPH))
        return false;

    size_t regular = 0;
    for (size_t index = 0; index < segments; index++) {
        Sequence own = segment(search, index);
        candidate->uneven += own.count != body.count;
        /* A loop may drift, so a segment can also be like the last that was regular. */
        if (!alike(search, own, body) && !(regular && alike(search, own, segment(search, candidate->last))))
            continue;
        candidate->first = regular++ ? candidate->first : index;
        candidate->last = index;
        candidate->score += MIN(own.count, body.count);
    }
    size_t ends =
        agreement_from_end(search_slice(search, 0, anchors[candidate->first]), body).matched +
        agreement_from_start(search_slice(search, anchors[candidate->last + 1], search->count), body).matched;
    candidate->score += MIN(ends, body.count);
    candidate->start = anchors[candidate->first];
    candidate->end = anchors[candidate->last + 1];
    size_t odd = candidate->last + 1 - candidate->first - regular;
    return 2 * odd <= regular && 10 * candidate->score >= (10 * search->least - 2) * body.count &&
           beats_chance(search, candidate, odd);
}

/* A step holds its blocks, so the longer period wins. But logging every tenth step makes no outer loop, and
 * neither do two odd steps: what takes input or gives results each time, and is nearly everything, is the
 * step. */
static bool outer_wins(const Candidate *outer, const Candidate *inner) {
    bool only_twice = 2 * outer->score < 5 * outer->period;
    /* An outer loop interrupts the inner one each time round. */
    if (2 * inner->uneven + 1 < outer->score / outer->period && 5 * inner->score >= 4 * outer->score)
        return false;
    if (inner->traits & TOKEN_EXCHANGES && 100 * inner->score >= (only_twice ? 50 : 97) * outer->score)
        return false;
    return only_twice ? outer->score > inner->score : 5 * outer->score >= 3 * inner->score;
}

static bool is_better(const Search *search, const Candidate *challenger, const Candidate *best) {
    /* Of two that are apart, the earlier may be autotuning inside the later one's first repetition. */
    if (challenger->start >= best->end)
        return challenger->score >= MIN(best->score, search->count / 5);
    if (best->start >= challenger->end)
        return best->score < MIN(challenger->score, search->count / 5);
    if (2 * challenger->period > 3 * best->period)
        return outer_wins(challenger, best);
    return 2 * best->period > 3 * challenger->period ? !outer_wins(best, challenger)
                                                     : challenger->score > best->score;
}

static bool best_repeat(const Search *search, Repeat *repeat) {
    SymbolUse list[MOST_CANDIDATES];
    Candidate best = {0}, candidate;
    for (size_t i = 0, listed = shortlist(search, list); i < listed; i++)
        if (evaluate(search, list[i].first, &candidate) &&
            (!best.score || is_better(search, &candidate, &best)))
            best = candidate;
    if (!best.score)
        return false;
    gather_anchors(search->finder, best.first_anchor);
    *repeat = cut_repetitions(search, &best);
    if (repeat->cuts.count > search->least)
        return true;
    array_free(&repeat->cuts);
    return false;
}

static size_t extent_of(const Repeat *repeat) {
    return repeat->cuts.count ? *array_last(&repeat->cuts) - repeat->cuts.items[0] : 0;
}

bool find_repeat(RepeatFinder *finder, const Token *tokens, size_t count, size_t least, Repeat *repeat) {
    Search search = {finder, tokens, NULL, count, least, 0};
    *repeat = (Repeat){0};
    if (count < least)
        return false;
    choose_symbols(&search);
    if (finder->seen.count == 1 && !(tokens->traits & TOKEN_GRAPH))
        return false;
    if ((best_repeat(&search, repeat) && 2 * extent_of(repeat) >= count) || count < 2 * PHRASE)
        return repeat->cuts.count;
    survey_phrases(&search);
    Repeat by_phrase = {0};
    if (best_repeat(&search, &by_phrase) && extent_of(&by_phrase) > 2 * extent_of(repeat)) {
        array_free(&repeat->cuts);
        *repeat = by_phrase;
    } else {
        array_free(&by_phrase.cuts);
    }
    return repeat->cuts.count;
}

void repeat_finder_free(RepeatFinder *finder) {
    array_free(&finder->uses);
    array_free(&finder->seen);
    array_free(&finder->symbols);
    array_free(&finder->keys);
    array_free(&finder->next);
    array_free(&finder->anchors);
}
