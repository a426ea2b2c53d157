/* What the rules share. They all take their time from one device's timeline, and each nanosecond of it
 * belongs to one rule at most, so the findings of a profile can be added up. */
#pragma once

#include "analysis/findings/holdups.h"
#include "analysis/findings/stragglers.h"
#include "base/text.h"
#include "base/units.h"

/* A device, the thread that drives it, and the working window of that thread's process after its warm-up. */
typedef struct {
    uint32_t device, thread; /* either may be NO_ID */
    int64_t start, end;
    int64_t typical_ns; /* of an iteration, or else a predict call; 0 with neither */
} Subject;

typedef struct {
    Inquiry *inquiry;
    Analysis *analysis;
    const Holdups *holdups;
    Subject subject;
    bool repeats;            /* the window is a loop, or several predict calls */
    DeviceAccount judged;    /* the window, less what the slow iterations' own rule has taken */
    StartedArray operations; /* the device's */
    Finding findings[FINDING_RULE_COUNT];
} Judge;

typedef struct {
    StringId name;
    int64_t ns, count, bytes;
    uint32_t event; /* an example */
} Share;

/* The time that a rule has gathered, by name, and its worst instance. Zeroed, it is empty. */
typedef struct {
    int64_t ns, count;
    int64_t worst_ns, worst_start, worst_end;
    uint32_t worst_event;
    Pool names;
    ARRAY(Share) shares;
} Stake;

/* Returns the name's share, or NULL if `ns` is 0. */
Share *stake_add(Stake *stake, int64_t ns, StringId name, uint32_t event, int64_t start, int64_t end);
/* The stake must not be empty. */
const Share *stake_largest(const Stake *stake);
void stake_free(Stake *stake);

/* Fills analysis->findings. */
void judge_profile(Inquiry *inquiry, const Holdups *holdups);
/* Of the devices that take a real part in the work, the one that computes least; or NO_ID. */
uint32_t most_wasted_device(const Analysis *analysis);
/* For NO_ID, the main thread with no device. */
Subject subject_of(const Analysis *analysis, uint32_t device);

static inline int64_t judged_ns(const Judge *judge, int64_t start, int64_t end) {
    return device_busy_between(&judge->judged, start, end);
}

static inline int64_t window_ns(const Judge *judge) {
    return judge->subject.end - judge->subject.start;
}

/* The time in [start, end) that the device's account gives to `part`: all of it, or what is judged. */
int64_t part_between(const Judge *judge, GpuPart part, int64_t start, int64_t end);
int64_t judged_part_ns(const Judge *judge, GpuPart part, int64_t start, int64_t end);
/* Whether `ns` is the limit's percentage of the window, or more. */
bool reaches(const Judge *judge, int64_t ns, Limit percent);

/* Records a finding with the stake's size and worst instance. Takes over the message. */
Finding *report_finding(Judge *judge, FindingRule rule, const Stake *stake, const char *headline,
                        char *message, const char *advice);
void give_outcome(Judge *judge, FindingRule rule, Outcome outcome, const char *reason);

/* Words for messages, returned by value like those of units.h. */
typedef struct {
    char text[256];
} Phrase;

/* A name, cut to a length that suits a sentence. */
Phrase say_name(const Judge *judge, StringId name);
/* "287 ms of 1.07 s (27%)" */
Phrase say_share(const Judge *judge, int64_t ns);
/* "the GPU", or where there are several, "rank 1" or "GPU 1". */
Phrase say_device(const Judge *judge, uint32_t device);
/* "70.0 ms" of a stake, or "all". */
Phrase say_part(const Share *share, const Stake *stake);
/* A host event's title, with a closing counter as in "read 190" replaced by "*", so that its like add up. */
StringId family_name(const Analysis *analysis, uint32_t event);
/* "1,024 calls" */
Phrase say_count(int64_t count, const char *one, const char *many);
/* The operator or layer that launched a GPU operation, or else the operation's own title. */
StringId operation_purpose(const Analysis *analysis, uint32_t operation);
/* "cudaMalloc in Linear_3 adds 3.00 ms". Scans the host events up to the later of the two iterations. */
void append_iteration_cause(Buffer *out, const Analysis *analysis, const Scope *slow, const Scope *median,
                            int64_t excess_ns);

/* The rules, in the order in which they take their time. */

/* Also sets `judged`. */
void judge_iterations(Judge *judge, bool input_stalls);
void judge_setup(Judge *judge);
void judge_communication(Judge *judge, const Stragglers *stragglers);
/* Waiting for data is this rule's even in a slow iteration, because loaders often stall only now and then. */
bool judge_input(Judge *judge);
/* The time from `start` to `end` that judge_input counts. */
int64_t input_stall_ns(const Judge *judge, int64_t start, int64_t end);
/* Adds to `pageable` the idle time that pageable copies caused. */
void judge_idle(Judge *judge, Stake *pageable);
void judge_copies(Judge *judge, Stake *pageable);
void judge_kernels(Judge *judge);
