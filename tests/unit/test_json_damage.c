/* Damaged Chrome traces, cut at every byte and read in every chunk size. */
#include "base/text.h"
#include "import/import.h"
#include "unit.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Event i starts at i + 1.5 microseconds. */
static const struct {
    const char *text, *name;
} events[] = {
    {"{\"ph\": \"X\", \"ts\": 1.5, \"dur\": 2, \"name\": \"a\\\"}\\\\\\u00e9\\ud83d\\ude42\"}",
     "a\"}\\é🙂"},
    {"{\"dur\": 2e0, \"ts\": \"2.5\", \"args\": {\"x\": [[], {\"y\": NaN}],}, \"name\": \"🙂\", \"ph\": \"X\"}",
     "🙂"},
    {"{\"ph\": \"X\", \"name\": \"f(\"x\", \"y\")\", \"ts\": 3.5, \"dur\": 2}", "f(\"x\", \"y\")"},
    {"{\"ph\": \"X\", \"name\": \"C:\\temp\\\", \"ts\": 4.5, \"dur\": 2}", "C:\\temp\\"},
    {"{\"ph\":\"X\",\"name\":\"last\",\"ts\":5.500,\"dur\":2.000}", "last"},
};

typedef struct {
    Buffer text;
    size_t ends[LENGTH(events)];
} Document;

static Document make_document(void) {
    Document document = {0};
    buffer_append_string(&document.text, "{\"baseTimeNanoseconds\": 7, \"traceEvents\": [\r\n");
    for (size_t i = 0; i < LENGTH(events); i++) {
        buffer_append_string(&document.text, events[i].text);
        document.ends[i] = document.text.count;
        buffer_append_string(&document.text, ",\r\n  ");
    }
    buffer_append_string(&document.text, "], \"deviceProperties\": [{\"id\": 3}]}");
    buffer_text(&document.text);
    return document;
}

static bool read_bytes(const char *bytes, size_t length, size_t chunk, Trace *trace) {
    int file = memfd_create("trace", 0);
    assert_int_equal(write(file, bytes, length), length);
    lseek(file, 0, SEEK_SET);
    Input input = {.path = "trace", .chunk_size = chunk, .file = gzdopen(file, "rb")};
    input_refill(&input, 0);
    Error error = {""};
    trace_init(trace);
    bool ok = chrome_reader.read(&input, trace, &error) && trace_finish(trace, &error);
    assert_true(ok || text_after(error.message, "trace: "));
    input_close(&input);
    return ok;
}

static void check(const char *bytes, size_t length, size_t chunk, size_t whole_events, bool complete) {
    Trace trace;
    assert_int_equal(read_bytes(bytes, length, chunk, &trace), whole_events > 0);
    assert_int_equal(trace.events.count, whole_events);
    for (size_t i = 0; i < whole_events; i++) {
        const Event *event = &trace.events.items[i];
        assert_string_equal(trace_text(&trace, event->name), events[i].name);
        assert_int_equal(trace.run.origin_ns + event->start, 1507 + 1000 * i);
        assert_int_equal(event->end - event->start, 2000);
    }
    if (whole_events)
        assert_int_equal(trace.run.complete, complete);
    trace_free(&trace);
}

static size_t events_within(const Document *document, size_t length) {
    size_t count = 0;
    while (count < LENGTH(events) && document->ends[count] <= length)
        count++;
    return count;
}

static void every_cut_and_every_chunk_size_keep_the_whole_events(void **state) {
    (void)state;
    Document document = make_document();
    for (size_t length = 1; length < document.text.count; length++)
        for (size_t chunk = 1; chunk < 3 * length; chunk += 1 + chunk / 3)
            check(document.text.items, length, chunk, events_within(&document, length), false);
    for (size_t chunk = 1; chunk <= document.text.count + 1; chunk++)
        check(document.text.items, document.text.count, chunk, LENGTH(events), true);
    array_free(&document.text);
}

/* What zlib itself can get out of the cut stream says which events are whole. */
static void every_cut_of_a_gzip_stream_keeps_the_whole_events(void **state) {
    (void)state;
    enum { GZIP_WINDOW = 16 + MAX_WBITS, ROOM = 1024 };
    Document document = make_document();
    Bytef zipped[ROOM], unzipped[ROOM];
    z_stream packer = {.next_in = (Bytef *)document.text.items,
                       .avail_in = (uInt)document.text.count,
                       .next_out = zipped,
                       .avail_out = ROOM};
    assert_int_equal(
        deflateInit2(&packer, Z_BEST_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, 8, Z_DEFAULT_STRATEGY), Z_OK);
    assert_int_equal(deflate(&packer, Z_FINISH), Z_STREAM_END);
    for (uInt length = 2; length <= packer.total_out; length++) {
        z_stream unpacker = {.next_in = zipped, .avail_in = length, .next_out = unzipped, .avail_out = ROOM};
        assert_int_equal(inflateInit2(&unpacker, GZIP_WINDOW), Z_OK);
        bool complete = inflate(&unpacker, Z_SYNC_FLUSH) == Z_STREAM_END;
        assert_int_equal(complete, length == packer.total_out);
        check((char *)zipped, length, 4096, events_within(&document, unpacker.total_out), complete);
        inflateEnd(&unpacker);
    }
    deflateEnd(&packer);
    array_free(&document.text);
}

static void append_unit(Buffer *out, uint32_t unit, bool big_endian) {
    array_push(out, (char)(big_endian ? unit >> 8 : unit));
    array_push(out, (char)(big_endian ? unit : unit >> 8));
}

static void utf16_reads_in_every_chunk_size(void **state) {
    (void)state;
    Document document = make_document();
    for (int variant = 0; variant < 4; variant++) {
        bool big_endian = variant & 1, marked = variant & 2;
        Buffer wide = {0};
        if (marked)
            append_unit(&wide, 0xfeff, big_endian);
        const char *text = document.text.items;
        for (uint32_t character; (character = utf8_next(&text));) {
            if (character > 0xffff)
                append_unit(&wide, 0xd800 + ((character - 0x10000) >> 10), big_endian);
            append_unit(&wide, character > 0xffff ? 0xdc00 + (character & 0x3ff) : character, big_endian);
        }
        for (size_t chunk = 1; chunk <= wide.count; chunk++)
            check(wide.items, wide.count, chunk, LENGTH(events), true);
        check(wide.items, wide.count - 1, 64, LENGTH(events), false);
        array_free(&wide);
    }
    array_free(&document.text);
}

/* However an event is spoilt, it takes at most the next with it, and the loss is owned up to. */
static void damage_to_one_event_spares_the_others(void **state) {
    (void)state;
    static const char event[] =
        "{\"ph\":\"X\",\"name\":\"good\",\"ts\":1,\"dur\":2,\"args\":{\"a\":[1,\"b\"]}}";
    enum { EVENTS = 5, SPOILT = 1 };
    for (size_t at = 0; at < strlen(event); at++) {
        for (const char *junk = "\"\\,:{}[x"; *junk; junk++) {
            Buffer text = {0};
            for (int i = 0; i < EVENTS; i++) {
                buffer_printf(&text, "%c%s", i ? ',' : '[', event);
                if (i == SPOILT)
                    text.items[text.count - strlen(event) + at] = *junk;
            }
            array_push(&text, ']');
            Trace trace;
            assert_true(read_bytes(text.items, text.count, 64, &trace));
            assert_true(trace.events.count >= EVENTS - 2 || !trace.run.complete);
            assert_true(trace.events.count == EVENTS || trace.anomalies.count);
            trace_free(&trace);
            array_free(&text);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_cut_and_every_chunk_size_keep_the_whole_events),
        cmocka_unit_test(every_cut_of_a_gzip_stream_keeps_the_whole_events),
        cmocka_unit_test(utf16_reads_in_every_chunk_size),
        cmocka_unit_test(damage_to_one_event_spares_the_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
