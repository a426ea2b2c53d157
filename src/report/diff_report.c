/* A comparison as data, whose keys are a public interface, and as text for people. */
#include "report/diff_report.h"

#include "base/signature.h"
#include "base/text.h"
#include "report/sheet.h"

#include <math.h>

enum { ROWS_OF_A_LEVEL = 10, NAMES_LISTED = 5 };

static const char *const side_names[SIDE_COUNT] = {"before", "after"};
static const char *const level_keys[LEVEL_COUNT] = {"categories", "op_types", "layers", "kernels"};
static const char *const level_headings[LEVEL_COUNT] = {"Category", "Type", "Layer", "Kernel"};

Gate diff_gate(const Comparison *comparison, const DiffOptions *options) {
    const Change *change = &comparison->change;
    if (options->fail_over < 0)
        return GATE_NONE;
    if (comparison->flaw)
        return GATE_FLAWED;
    if (!change->noise_known)
        return GATE_NOISE_UNKNOWN;
    if (change->ratio <= options->fail_over + 1e-12)
        return GATE_MET;
    return change->verdict == VERDICT_SLOWER ? GATE_MISSED : GATE_TOO_NOISY;
}

static Value time_of(double ns) {
    return duration(llround(ns));
}

static void add_summary(Sheet *sheet, const Comparison *comparison, const DiffOptions *options) {
    static const Field fields[] = {{"verdict", NULL},    {"noise_known", NULL}, {"per", NULL},
                                   {"change", NULL},     {"change_low", NULL},  {"change_high", NULL},
                                   {"change_ns", NULL},  {"confidence", NULL},  {"compared_by", NULL},
                                   {"layer_time", NULL}, {"fail_over", NULL},   {"gate_missed", NULL}};
    const Change *change = &comparison->change;
    ADD_ROW(sheet_section(sheet, "summary", AT_TOP_LEVEL, fields, LENGTH(fields)),
            word(verdict_names[change->verdict]), flag(change->noise_known),
            word(unit_names[comparison->unit]), real_if(true, change->ratio),
            real_if(change->noise_known, MAX(change->ratio - change->margin, -1)),
            real_if(change->noise_known, change->ratio + change->margin),
            time_of(comparison->sides[AFTER].time.mean - comparison->sides[BEFORE].time.mean),
            ratio(CONFIDENCE_PERCENT / 100.0), word(level_names[comparison->best_level]),
            word(comparison->by_gpu_time ? "gpu" : "cpu"), ratio(options->fail_over),
            flag(diff_gate(comparison, options) == GATE_MISSED));
}

static void add_sides(Sheet *sheet, const Comparison *comparison) {
    static const Field fields[] = {{"path", NULL},      {"name", NULL},     {"runs", NULL},
                                   {"samples", NULL},   {"left_out", NULL}, {"mean_ns", NULL},
                                   {"median_ns", NULL}, {"stddev_ns", NULL}};
    for (int i = 0; i < SIDE_COUNT; i++) {
        const Side *side = &comparison->sides[i];
        ADD_ROW(sheet_section(sheet, side_names[i], AS_OBJECT, fields, LENGTH(fields)), word(side->path),
                word_or_null(side->subject), number(side->time.runs), number(side->time.count),
                number(side->left_out), time_of(side->time.mean), duration(side->median_ns),
                side->time.freedom ? time_of(side->time.deviation) : duration(UNKNOWN));
    }
}

static void add_level(Sheet *sheet, const Comparison *comparison, Level level) {
    static const Field fields[] = {{"name", NULL},
                                   {"type", NULL},
                                   {"category", NULL},
                                   {"presence", NULL},
                                   {"before_ns", NULL},
                                   {"after_ns", NULL},
                                   {"change_ns", NULL},
                                   {"share", NULL},
                                   {"before_calls", NULL},
                                   {"after_calls", NULL},
                                   {"before_total_calls", NULL},
                                   {"after_total_calls", NULL},
                                   {"before_total_ns", NULL},
                                   {"after_total_ns", NULL},
                                   {"total_change_ns", NULL}};
    Section *section = sheet_section(sheet, level_keys[level], AS_LIST, fields, LENGTH(fields));
    array_each (difference, &comparison->levels[level]) {
        const Amount *before = &difference->sides[BEFORE], *after = &difference->sides[AFTER];
        ADD_ROW(section, word(difference->name), word_or_null(difference->type),
                word(category_names[difference->category]), word_or_null(difference_presence(difference)),
                time_of(before->ns), time_of(after->ns), time_of(after->ns - before->ns),
                ratio(difference->share), ratio(before->calls), ratio(after->calls),
                ratio(before->total_calls), ratio(after->total_calls), time_of(before->total_ns),
                time_of(after->total_ns), time_of(after->total_ns - before->total_ns));
    }
}

static void fill_account(Sheet *sheet, Section *section, const Comparison *comparison) {
    for (int part = 0; comparison->has_operations && part < GPU_PART_COUNT; part++) {
        double before = comparison->sides[BEFORE].account[part],
               after = comparison->sides[AFTER].account[part];
        if (sheet_is_data(sheet) ? part != GPU_OTHER_WORK : before > 0 || after > 0)
            ADD_ROW(section, word(gpu_part_names[part]), time_of(before), time_of(after),
                    sheet_is_data(sheet) ? time_of(after - before)
                                         : sheet_figure(sheet, format_time_change(after - before)));
    }
}

static const Field account_fields[] = {
    {"name", "Part"}, {"before_ns", "Before"}, {"after_ns", "After"}, {"change_ns", "Change"}};

static void add_data(Sheet *sheet, const Comparison *comparison, const DiffOptions *options) {
    static const Field note_fields[] = {{"message", NULL}};
    add_summary(sheet, comparison, options);
    add_sides(sheet, comparison);
    Section *notes = sheet_section(sheet, "notes", AS_LIST, note_fields, LENGTH(note_fields));
    array_each (note, &comparison->notes)
        ADD_ROW(notes, word(*note));
    fill_account(sheet, sheet_section(sheet, "account", AS_LIST, account_fields, LENGTH(account_fields)),
                 comparison);
    for (Level level = 0; level < LEVEL_COUNT; level++)
        add_level(sheet, comparison, level);
}

static Value time_if_present(const Amount *amount) {
    return amount_is_present(amount) ? time_of(amount->ns) : duration(UNKNOWN);
}

static Value total_change_of(Sheet *sheet, int64_t ns) {
    return (Value){VALUE_FIGURE, .text = sheet_printf(sheet, "%s%s", ns > 0 ? "+" : "",
                                                      format_time(ns, llabs(ns) / 1000).text)};
}

static void show_presence(Sheet *sheet, const Differences *rows, int side) {
    Buffer names = {0};
    size_t count = 0;
    double ns = 0;
    array_each (row, rows) {
        if (!difference_presence(row) || !amount_is_present(&row->sides[side]))
            continue;
        ns += row->sides[side].ns;
        if (count++ < NAMES_LISTED) {
            Buffer name = {0};
            append_function_name(&name, row->name);
            buffer_append_string(&names, names.count ? ", " : "");
            text_append_clipped(&names, buffer_text(&name), 32, "...");
            array_free(&name);
        }
    }
    if (count)
        sheet_line(sheet, "%s %s (%s): %s%s", format_count((int64_t)count).text,
                   side == AFTER ? "appeared" : "vanished", format_duration(llround(ns)).text,
                   buffer_text(&names), count > NAMES_LISTED ? ", ..." : "");
    array_free(&names);
}

static void show_level(Sheet *sheet, const Comparison *comparison, Level level) {
    const Field fields[] = {
        {"", level_headings[level]}, {"", "Before"},         {"", "After"}, {"", "Change"}, {"", "Share"},
        {"", "Calls in a run"},      {"", "Change in a run"}};
    const Differences *rows = &comparison->levels[level];
    Section table = {.fields = fields, .field_count = LENGTH(fields)};
    size_t changed = 0;
    array_each (difference, rows) {
        const Amount *before = &difference->sides[BEFORE], *after = &difference->sides[AFTER];
        if (!llround(difference_ns(difference)) || changed++ >= ROWS_OF_A_LEVEL)
            continue;
        const char *calls = sheet_printf(sheet, "%s to %s", format_calls(before->total_calls).text,
                                         format_calls(after->total_calls).text);
        Value total = total_change_of(sheet, llround(after->total_ns - before->total_ns));
        bool per_run = comparison->unit == PER_RUN;
        ADD_ROW(&table, word(difference->name), time_if_present(before), time_if_present(after),
                per_run ? total : sheet_figure(sheet, format_time_change(after->ns - before->ns)),
                ratio(difference->share),
                (Value){level == LEVEL_KERNEL ? VALUE_FIGURE : VALUE_NULL, .text = calls},
                level == LEVEL_KERNEL && !per_run ? total : duration(UNKNOWN));
    }
    if (!changed)
        return;
    sheet_heading(sheet, "%s time per %s, by %s", comparison->by_gpu_time ? "GPU" : "CPU",
                  unit_names[comparison->unit], level_names[level]);
    sheet_table(sheet, &table);
    if (changed > ROWS_OF_A_LEVEL)
        sheet_line(sheet, "%zu more with --format json or csv", changed - ROWS_OF_A_LEVEL);
    show_presence(sheet, rows, AFTER);
    show_presence(sheet, rows, BEFORE);
}

static void show(Sheet *sheet, const Comparison *comparison, const DiffOptions *options) {
    Buffer text = {0};
    describe_verdict(&text, comparison);
    sheet_heading(sheet, "%s", buffer_text(&text));
    text.count = 0;
    if (describe_main_change(&text, comparison))
        sheet_line(sheet, "%s", buffer_text(&text));
    for (int side = 0; side < SIDE_COUNT; side++) {
        text.count = 0;
        describe_side(&text, comparison, side);
        sheet_line(sheet, "%s %s: %s", side == BEFORE ? "Before" : "After ", comparison->sides[side].path,
                   buffer_text(&text));
    }
    array_free(&text);
    Gate gate = diff_gate(comparison, options);
    if (gate != GATE_NONE)
        sheet_line(sheet, "The gate of %g%% %s", options->fail_over * 100,
                   gate == GATE_MISSED ? "is missed"
                   : gate == GATE_MET  ? "is met"
                                       : "cannot be judged");
    array_each (note, &comparison->notes)
        sheet_line(sheet, "Note: %s", *note);

    Section account = {.fields = account_fields, .field_count = LENGTH(account_fields)};
    fill_account(sheet, &account, comparison);
    if (section_rows(&account))
        sheet_heading(sheet, "GPU account per %s", unit_names[comparison->unit]);
    sheet_table(sheet, &account);
    for (Level level = comparison->best_level; level < LEVEL_COUNT; level++)
        if (level != LEVEL_LAYER || comparison->has_named_layers)
            show_level(sheet, comparison, level);
}

bool diff_report_write(FILE *out, const Comparison *comparison, const DiffOptions *options, Error *error) {
    Sheet sheet = {.format = options->format, .width = options->width};
    (sheet_is_data(&sheet) ? add_data : show)(&sheet, comparison, options);
    return sheet_finish(&sheet, out, error);
}
