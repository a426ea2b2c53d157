#include "store/reader.h"

static const Column finding_columns[] = {
    NAMED("rule", Finding, rule, ID, FINDING_RULE_COUNT),
    NAMED("outcome", Finding, outcome, ID, OUTCOME_COUNT),
    NAMED("message", Finding, message, U32, 0),
    NAMED("headline", Finding, headline, U32, 0),
    NAMED("advice", Finding, advice, U32, 0),
    NAMED("at_stake_ns", Finding, at_stake_ns, AMOUNT, 0),
    NAMED("whole_ns", Finding, whole_ns, AMOUNT, 0),
    NAMED("device", Finding, device, OPTIONAL_ID, IN_DEVICES),
    NAMED("start_ns", Finding, start, AMOUNT, 0),
    NAMED("end_ns", Finding, end, AMOUNT, 0),
    NAMED("place_lane", Finding, place.lane, OPTIONAL_ID, IN_LANES),
    NAMED("place_start", Finding, place.start, AMOUNT, 0),
};
const Table finding_table = TABLE("finding", Finding, finding_columns);

FindingArray profile_findings(Profile *profile) {
    FindingArray findings = {0};
    reader_load(profile, &finding_table, &findings);
    array_each (finding, &findings)
        if (finding->start > finding->end || finding->end > profile->catalog.run.duration_ns)
            reader_fail(profile, "a finding is out of range");
    findings.count = profile->failed ? 0 : findings.count;
    return findings;
}
