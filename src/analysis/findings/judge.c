/* Runs the rules, and ranks what they found. */
#include "analysis/findings/judge.h"

#include <string.h>

Share *stake_add(Stake *stake, int64_t ns, StringId name, uint32_t event, int64_t start, int64_t end) {
    if (ns <= 0)
        return NULL;
    stake->ns += ns;
    stake->count++;
    if (ns > stake->worst_ns) {
        stake->worst_ns = ns;
        stake->worst_start = start;
        stake->worst_end = end;
        stake->worst_event = event;
    }
    uint32_t id = pool_intern(&stake->names, &name, sizeof name);
    if (id == stake->shares.count)
        array_push(&stake->shares, (Share){.name = name, .event = event});
    Share *share = &stake->shares.items[id];
    share->ns += ns;
    share->count++;
    return share;
}

const Share *stake_largest(const Stake *stake) {
    const Share *largest = stake->shares.items;
    array_each (share, &stake->shares)
        largest = share->ns > largest->ns ? share : largest;
    return largest;
}

void stake_free(Stake *stake) {
    pool_free(&stake->names);
    array_free(&stake->shares);
}

static int64_t add_up_part(const Judge *judge, GpuPart part, int64_t start, int64_t end, bool judged_only) {
    const SpanArray *pieces = &judge->analysis->accounts[judge->subject.device].pieces;
    size_t i = array_count_before(pieces, (&(Span){.start = start, .end = INT64_MAX}), span_by_start);
    int64_t total = 0;
    for (i -= i > 0; i < pieces->count && pieces->items[i].start < end; i++) {
        int64_t from = MAX(pieces->items[i].start, start), to = MIN(pieces->items[i].end, end);
        if (pieces->items[i].part == part && to > from)
            total += judged_only ? judged_ns(judge, from, to) : to - from;
    }
    return total;
}

int64_t part_between(const Judge *judge, GpuPart part, int64_t start, int64_t end) {
    return add_up_part(judge, part, start, end, false);
}

int64_t judged_part_ns(const Judge *judge, GpuPart part, int64_t start, int64_t end) {
    return add_up_part(judge, part, start, end, true);
}

bool reaches(const Judge *judge, int64_t ns, Limit percent) {
    return ns > 0 &&
           (__int128)ns * 100 >= (__int128)window_ns(judge) * judge->inquiry->rules->limits[percent];
}

/* A profile reads the same whatever the locale of its import, so microseconds are always stored as µs. */
static StringId intern_sentence(Judge *judge, const char *text) {
    Buffer out = {0};
    for (const char *at = text; *at; at++) {
        bool is_unit = at - text >= 2 && at[-2] >= '0' && at[-2] <= '9' && at[-1] == ' ' &&
                       text_after(at, "us") && (at[2] < 'a' || at[2] > 'z');
        buffer_append(&out, is_unit ? "µ" : at, is_unit ? strlen("µ") : 1);
    }
    if (out.count && (text_after(text, "the ") || text_after(text, "rank ")))
        out.items[0] -= 'a' - 'A';
    StringId id = trace_string(judge->analysis->trace, buffer_text(&out));
    array_free(&out);
    return id;
}

Finding *report_finding(Judge *judge, FindingRule rule, const Stake *stake, const char *headline,
                        char *message, const char *advice) {
    Analysis *analysis = judge->analysis;
    uint32_t event = stake->worst_event;
    judge->findings[rule] = (Finding){
        .rule = rule,
        .outcome = OUTCOME_FOUND,
        .message = intern_sentence(judge, message),
        .headline = intern_sentence(judge, headline),
        .advice = trace_string(analysis->trace, advice),
        .at_stake_ns = stake->ns,
        .whole_ns = window_ns(judge),
        .device = judge->subject.device,
        .start = stake->worst_start,
        .end = stake->worst_end,
        .place = event == NO_ID
                     ? (Place){NO_ID, 0}
                     : (Place){analysis->links[event].lane, analysis_event(analysis, event)->start},
    };
    free(message);
    return &judge->findings[rule];
}

void give_outcome(Judge *judge, FindingRule rule, Outcome outcome, const char *reason) {
    judge->findings[rule] = (Finding){.rule = rule,
                                      .outcome = outcome,
                                      .message = trace_string(judge->analysis->trace, reason),
                                      .device = NO_ID,
                                      .place = {NO_ID, 0}};
}

static int most_at_stake_first(const void *left, const void *right) {
    const Finding *a = left, *b = right;
    if (a->outcome != b->outcome)
        return COMPARE(a->outcome, b->outcome);
    if (a->outcome != OUTCOME_FOUND && a->message != b->message)
        return COMPARE(a->message, b->message);
    return a->at_stake_ns != b->at_stake_ns ? COMPARE(b->at_stake_ns, a->at_stake_ns)
                                            : COMPARE(a->rule, b->rule);
}

void judge_profile(Inquiry *inquiry, const Holdups *holdups) {
    Analysis *analysis = inquiry->analysis;
    Stragglers stragglers = find_stragglers(inquiry);
    /* The rank that waits shows both the cost of the late one and the troubles that all ranks share. */
    uint32_t device = stragglers.waiting != NO_ID ? stragglers.waiting : most_wasted_device(analysis);
    uint32_t network = analysis->outline.main_network;
    Judge judge = {.inquiry = inquiry,
                   .analysis = analysis,
                   .holdups = holdups,
                   .subject = subject_of(analysis, device),
                   .repeats = analysis->outline.main_loop != NO_ID ||
                              (network != NO_ID && analysis->networks.items[network].calls > 1)};
    for (FindingRule rule = 0; rule < FINDING_RULE_COUNT; rule++)
        give_outcome(&judge, rule, device == NO_ID ? OUTCOME_CANNOT_TELL : OUTCOME_NOTHING_FOUND,
                     device == NO_ID ? "there is no GPU timeline" : "");

    judge_iterations(&judge, judge_input(&judge));
    judge_setup(&judge);
    if (device != NO_ID) {
        Stake pageable = {0};
        judge.operations = device_operations(analysis, device);
        judge_communication(&judge, &stragglers);
        judge_idle(&judge, &pageable);
        judge_copies(&judge, &pageable);
        judge_kernels(&judge);
        stake_free(&pageable);
    }
    for (FindingRule rule = 0; rule < FINDING_RULE_COUNT; rule++)
        array_push(&analysis->findings, judge.findings[rule]);
    array_sort(&analysis->findings, most_at_stake_first);
    array_free(&stragglers.waits);
    array_free(&judge.operations);
    device_account_free(&judge.judged);
}
