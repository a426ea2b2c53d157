#include "import/import.h"
#include "import/json.h"
#include "unit.h"

#include <sys/mman.h>
#include <unistd.h>

static const char document[] =
    "{\"baseTimeNanoseconds\": 7, \"traceEvents\": [\n"
    " {\"ph\": \"X\", \"name\": \"a\\\"\\\\\\u00e9\\ud83d\\ude42\", \"pid\": 1, \"tid\": 1, \"ts\": 1.5, \"dur\": 2},\n"
    " {\"dur\": 1e0, \"ts\": \"4\", \"args\": {\"x\": [[], {\"y\": NaN}],}, \"name\": \"b\", \"ph\": \"X\"},\n"
    " {\"ph\": \"X\", \"cat\": \"kernel\", \"name\": \"c\", \"ts\": 6.001, \"dur\": 0.999, \"args\": {\"device\": 3}}\n"
    "], \"deviceProperties\": [{\"id\": 3, \"name\": \"Late\"}]}";

static bool scaled(const char *text, int64_t *ns) {
    return json_scaled(&(JsonValue){text, (uint32_t)strlen(text), 1, JSON_NUMBER, false}, 3, ns);
}

static void numbers_are_exact(void **state) {
    (void)state;
    static const struct {
        const char *text;
        int64_t ns;
    } cases[] = {{"1712195495519689.047", 1712195495519689047},
                 {"0", 0},
                 {"-1.5", -1500},
                 {"1.7121954955196891e15", 1712195495519689100},
                 {"25E-3", 25},
                 {"0.0004", 0},
                 {"0.0005", 1},
                 {"1e-400", 0},
                 {"12.", 12000},
                 {"0.99999999", 1000},
                 {"0e999", 0}};
    int64_t ns;
    for (size_t i = 0; i < LENGTH(cases); i++) {
        assert_true(scaled(cases[i].text, &ns));
        assert_int_equal(ns, cases[i].ns);
    }
    static const char *const refused[] = {"",    "-", "1e", "1e+", "1.2.3", "1x", "1e400", "9223372036854775",
                                          "-inf"};
    for (size_t i = 0; i < LENGTH(refused); i++)
        assert_false(scaled(refused[i], &ns));
}

/* Reads the first `length` bytes of the document, `chunk` at a time. */
static bool read_document(size_t length, size_t chunk, Trace *trace) {
    int file = memfd_create("trace", 0);
    assert_int_equal(write(file, document, length), length);
    lseek(file, 0, SEEK_SET);
    Input input = {.path = "trace", .chunk_size = chunk, .file = gzdopen(file, "rb")};
    input_refill(&input, 0);
    Error error;
    trace_init(trace);
    bool ok = kineto_reader.read(&input, trace, &error) && trace_finish(trace, &error);
    input_close(&input);
    return ok;
}

static void chunk_size_makes_no_difference(void **state) {
    (void)state;
    for (size_t chunk = 1; chunk <= sizeof document; chunk++) {
        Trace trace;
        assert_true(read_document(strlen(document), chunk, &trace));
        assert_int_equal(trace.events.count, 3);
        assert_int_equal(trace.anomalies.count, 1); /* NaN and the trailing comma */
        assert_int_equal(trace.run.origin_ns, 1507);
        assert_int_equal(trace.run.duration_ns, 5500);
        assert_string_equal(trace_text(&trace, trace.events.items[0].name), "a\"\\é🙂");
        assert_string_equal(trace_text(&trace, trace.devices.items[0].name), "Late");
        trace_free(&trace);
    }
}

static void a_cut_anywhere_keeps_the_whole_events(void **state) {
    (void)state;
    size_t whole = 0;
    for (size_t length = 1; length < strlen(document); length++) {
        const char *rest = document + length;
        whole += rest[-1] == '}' && (!strncmp(rest, ",\n", 2) || *rest == '\n');
        Trace trace;
        assert_int_equal(read_document(length, 16, &trace), whole > 0);
        assert_int_equal(trace.events.count, whole);
        assert_true(!whole || !trace.run.complete);
        trace_free(&trace);
    }
    assert_int_equal(whole, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_exact),
        cmocka_unit_test(chunk_size_makes_no_difference),
        cmocka_unit_test(a_cut_anywhere_keeps_the_whole_events),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
