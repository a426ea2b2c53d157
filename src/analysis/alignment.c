#include "analysis/alignment.h"

#include "base/memory.h"

/* Sequences are back in step where two symbols match. The search ends once it has lost this much. */
enum { LONGEST_SKIP = 24, GREATEST_LOSS = 24 };

typedef struct {
    Sequence left, right;
    bool backwards;
} Pair;

static inline bool same_at(const Pair *pair, size_t left, size_t right) {
    if (left >= pair->left.count || right >= pair->right.count)
        return false;
    return pair->backwards ? pair->left.symbols[pair->left.count - 1 - left] ==
                                 pair->right.symbols[pair->right.count - 1 - right]
                           : pair->left.symbols[left] == pair->right.symbols[right];
}

/* Moves past the shortest difference, and returns its length, or 0 if none is near. */
static size_t skip_difference(const Pair *pair, Agreement *at) {
    size_t room = pair->left.count - at->left + pair->right.count - at->right;
    for (size_t total = 1; total <= MIN(room, LONGEST_SKIP); total++) {
        for (size_t skip = 0; skip <= total; skip++) {
            size_t left = at->left + skip, right = at->right + total - skip;
            if (same_at(pair, left, right) &&
                (same_at(pair, left + 1, right + 1) || (right + 1 == pair->right.count && total <= 2))) {
                at->left = left;
                at->right = right;
                return MAX(skip, total - skip);
            }
        }
    }
    return 0;
}

static inline Agreement agree(Pair pair) {
    Agreement at = {0}, best = {0};
    int64_t score = 0, best_score = 0;
    for (size_t skipped = 1; skipped && score > best_score - GREATEST_LOSS; score -= (int64_t)skipped) {
        for (; same_at(&pair, at.left, at.right); score++)
            at = (Agreement){at.left + 1, at.right + 1, at.matched + 1};
        if (score >= best_score) {
            best = at;
            best_score = score;
        }
        skipped = at.left < pair.left.count && at.right < pair.right.count ? skip_difference(&pair, &at) : 0;
    }
    return best;
}

Agreement agreement_from_start(Sequence left, Sequence right) {
    return agree((Pair){left, right, false});
}

Agreement agreement_from_end(Sequence left, Sequence right) {
    return agree((Pair){left, right, true});
}

bool sequences_alike(Sequence left, Sequence right, double share) {
    double needed = share * (double)MAX(left.count, right.count);
    if ((double)MIN(left.count, right.count) < needed)
        return false;
    Agreement front = agreement_from_start(left, right);
    if ((double)front.matched >= needed)
        return true;
    /* One long difference stops the search, so come at it from the other side too. */
    Agreement back = agreement_from_end((Sequence){left.symbols + front.left, left.count - front.left},
                                        (Sequence){right.symbols + front.right, right.count - front.right});
    return (double)(front.matched + back.matched) >= needed;
}

size_t scattered_from_end(Sequence whole, Sequence part) {
    size_t found = 0;
    for (size_t i = whole.count; i-- && found < part.count;)
        found += whole.symbols[i] == part.symbols[part.count - 1 - found];
    return found;
}
