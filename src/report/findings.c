#include "report/findings.h"

#include "base/text.h"
#include "base/units.h"
#include "dlperf/findings.h"
#include "report/values.h"

#include <string.h>

static void build_idle_causes(Report *report) {
    static const Field fields[] = {{"device", "Device"}, {"cause", "Cause"}, {"idle_ns", "Idle"}};
    Section *section = BEGIN_SECTION(report, SECTION_IDLE_CAUSES, "Why the GPU was idle", fields);
    section->share_field = 2;
    const Totals *totals = &report->summary.totals;
    array_each (total, &totals->devices) {
        IdleAccount account = profile_idle(report->profile, total->device, report->summary.window_start,
                                           report->summary.window_end);
        IdleCause order[IDLE_CAUSE_COUNT];
        for (int i = 0, count = idle_causes_by_size(&account, order); i < count; i++)
            ADD_ROW(section, number(total->device), word(idle_cause_names[order[i]]),
                    duration(account.ns[order[i]]));
    }
}

void build_findings(Report *report) {
    static const Field finding_fields[] = {{"rule", NULL},     {"at_stake_ns", NULL}, {"start_ns", NULL},
                                           {"end_ns", NULL},   {"message", NULL},     {"advice", NULL},
                                           {"headline", NULL}, {"device", NULL}};
    static const Field check_fields[] = {{"rule", "Rule"}, {"outcome", "Outcome"}, {"reason", "Reason"}};
    Section *found = BEGIN_SECTION(report, SECTION_FINDINGS, "Findings", finding_fields);
    Section *checks = BEGIN_SECTION(report, SECTION_CHECKS, "Checks", check_fields);
    FindingArray findings = profile_findings(report->profile);
    array_each (finding, &findings) {
        bool is_found = finding->outcome == OUTCOME_FOUND;
        Value rule = word(finding_rule_names[finding->rule]);
        ADD_ROW(checks, rule, word(outcome_names[finding->outcome]),
                name_or_null(report, is_found ? 0 : finding->message));
        if (is_found)
            ADD_ROW(found, rule, duration(finding->at_stake_ns), duration(finding->start),
                    duration(finding->end), name_or_null(report, finding->message),
                    name_or_null(report, finding->advice), name_or_null(report, finding->headline),
                    number(finding->device == NO_ID ? UNKNOWN : finding->device));
    }
    array_free(&findings);
    build_idle_causes(report);
}

/* Sentences are stored with µs. */
static void append_sentence(Buffer *out, const char *text) {
    for (uint32_t character; (character = text_next_safe(&text));)
        utf8_append(out, character == U'µ' && !locale_is_utf8() ? 'u' : character);
}

/* Breaks at spaces. Takes over the text. */
static void append_paragraph(Buffer *out, char *text, const char *indent, int width) {
    Buffer word = {0};
    int column = 0;
    for (char *rest = NULL, *next = strtok_r(text, " ", &rest); next; next = strtok_r(NULL, " ", &rest)) {
        word.count = 0;
        append_sentence(&word, next);
        int needed = text_width(buffer_text(&word));
        bool breaks = column && column + 1 + needed > width;
        buffer_printf(out, "%s%s%s", breaks ? "\n" : "", column && !breaks ? " " : indent,
                      buffer_text(&word));
        column = (column && !breaks ? column + 1 : text_width(indent)) + needed;
    }
    array_push(out, '\n');
    array_free(&word);
    free(text);
}

static void append_title(Buffer *out, Profile *profile, const Finding *finding) {
    append_sentence(out, profile_string(profile, finding->headline));
    buffer_printf(out, " (%s): up to %s, %s of the %s", finding_rule_names[finding->rule],
                  format_duration(finding->at_stake_ns).text,
                  format_percent(ratio_of(finding->at_stake_ns, finding->whole_ns), 0).text,
                  finding->rule == FINDING_SLOW_SETUP ? "run" : "window");
}

static void append_finding(Buffer *out, const Report *report, const Finding *finding, size_t rank,
                           bool markdown) {
    Profile *profile = report->profile;
    const char *message = profile_string(profile, finding->message),
               *advice = profile_string(profile, finding->advice);
    Buffer title = {0};
    append_title(&title, profile, finding);
    if (markdown) {
        const char *const parts[] = {buffer_text(&title), message, advice};
        for (size_t i = 0; i < LENGTH(parts); i++) {
            buffer_printf(out, i ? "   - " : "%zu. **", rank);
            append_markdown_text(out, parts[i]);
            buffer_append_string(out, i ? "\n" : "**\n");
        }
    } else {
        append_paragraph(out, memory_format("%zu. %s", rank, buffer_text(&title)), "  ",
                         report->options->width);
        append_paragraph(out, memory_copy_string(message), "     ", report->options->width);
        append_paragraph(out, memory_format("Fix: %s", advice), "     ", report->options->width);
    }
    array_free(&title);
}

static void append_note(Buffer *out, const Report *report, char *text, bool markdown) {
    if (!markdown) {
        append_paragraph(out, text, "  ", report->options->width);
        return;
    }
    buffer_append(out, "\n", out->items[out->count - 2] != '\n');
    append_markdown_text(out, text);
    array_push(out, '\n');
    free(text);
}

void append_findings(Buffer *out, const Report *report, bool markdown) {
    FindingArray findings = profile_findings(report->profile);
    size_t found = findings_with(&findings, OUTCOME_FOUND),
           clear = findings_with(&findings, OUTCOME_NOTHING_FOUND);
    for (size_t i = 0; i < found; i++)
        append_finding(out, report, &findings.items[i], i + 1, markdown);
    if (!found && clear)
        append_note(out, report,
                    memory_format("Nothing found by the %zu rule%s that this trace can answer.", clear,
                                  plural((int64_t)clear)),
                    markdown);
    for (size_t first = 0, next; first < findings.count; first = next) {
        Buffer rules = {0};
        next = append_rules_with_reason(&rules, &findings, first);
        if (findings.items[first].outcome == OUTCOME_CANNOT_TELL)
            append_note(out, report,
                        memory_format("Cannot tell %s: %s.", buffer_text(&rules),
                                      profile_string(report->profile, findings.items[first].message)),
                        markdown);
        array_free(&rules);
    }
    array_free(&findings);
}

void append_top_findings(Buffer *out, Profile *profile, size_t most) {
    FindingArray findings = profile_findings(profile);
    for (size_t i = 0; i < MIN(findings_with(&findings, OUTCOME_FOUND), most); i++) {
        buffer_printf(out, "%zu. ", i + 1);
        append_title(out, profile, &findings.items[i]);
        array_push(out, '\n');
    }
    array_free(&findings);
}
