#include "base/signature.h"
#include "base/text.h"
#include "base/units.h"
#include "unit.h"

#include <locale.h>

static void check(void (*append)(Buffer *, const char *), const char *text, const char *expected) {
    Buffer out = {0};
    append(&out, text);
    assert_string_equal(buffer_text(&out), expected);
    array_free(&out);
}

static void sanitiser_removes_what_could_drive_a_terminal(void **state) {
    (void)state;
    check(text_append_safe, "a\x1b[31mb\x7f", "a[31mb");
    check(text_append_safe, "one\ntwo\tthree", "one two three");
    check(text_append_safe, "c1\xc2\x9b!", "c1!");
    const char overrides[] = {'a', '\xe2', '\x80', '\xae', 'b', '\xe2', '\x81', '\xa6', 0};
    check(text_append_safe, overrides, "ab");
    check(text_append_safe, "\xff|\xc0\xaf|\xed\xa0\x80|\xe5\x8d", "�|��|���|��");
    check(text_append_safe, "卷积 é 🙂", "卷积 é 🙂");
}

static void clipping_counts_columns(void **state) {
    (void)state;
    assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
    Buffer out = {0};
    assert_int_equal(text_append_clipped(&out, "卷积卷积", 6, "…"), 5);
    assert_int_equal(text_append_clipped(&out, "e\xcc\x81x", 2, "…"), 2);
    assert_int_equal(text_append_clipped(&out, "abc", 1, "…"), 1);
    assert_string_equal(buffer_text(&out), "卷积…e\xcc\x81xa");
    array_free(&out);
}

static void signatures_shorten_to_their_function(void **state) {
    (void)state;
    check(append_function_name, "void at::native::reduce_kernel<512, a::B<c> >(a::B<c>)", "reduce_kernel");
    check(append_function_name, "void a::(anonymous namespace)::fill<int>(int*)", "fill");
    check(append_function_name, "std::enable_if<!(false), void>::type lib::gemv<1>(int)", "gemv");
    check(append_function_name, "saxpy(int, float*)", "saxpy");
    check(append_function_name, "volta_sgemm_128x64_nn", "volta_sgemm_128x64_nn");
    check(append_function_name, "Memcpy HtoD (Pinned -> Device)", "Memcpy HtoD (Pinned -> Device)");
    check(append_function_name, "<", "<");
    assert_string_equal(without_namespace("aten::add_"), "add_");
    assert_string_equal(without_namespace("f<a::b>"), "f<a::b>");
}

static void a_short_signature_starts_with_what_tells_it_apart(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"void a::b::kernel<4, c::(anonymous namespace)::D<e::F> >(<unnamed>::G)", "kernel<4, D<F> >(G)"},
        {"void f<g(int)::{lambda()#1}>()", "f<g(int)::{lambda()#1}>()"},
        {"void at::native::elementwise_kernel<2, at::native::gpu_kernel_impl<at::native::AUnaryFunctor<float, "
         "at::native::inner::Halve> > >(int)",
         "Halve in elementwise_kernel<2, gpu_kernel_impl<AUnaryFunctor<float, Halve> > >(int)"},
        {"void at::native::reduce_kernel<at::native::ReduceOp<at::native::MeanOps> >()",
         "MeanOps in reduce_kernel<ReduceOp<MeanOps> >()"},
        {"void at::native::gather<at::native::Opaque>()", "gather<Opaque>()"},
        {"void my_elementwise<at::native::", "my_elementwise<"},
        {"Memcpy HtoD (Pinned -> Device)", "Memcpy HtoD (Pinned -> Device)"},
    };
    for (size_t i = 0; i < LENGTH(cases); i++)
        check(append_short_signature, cases[i][0], cases[i][1]);
}

static void figures_read_naturally(void **state) {
    (void)state;
    assert_string_equal(format_duration(0).text, "0 ns");
    assert_string_equal(format_duration(999).text, "999 ns");
    assert_string_equal(format_duration(1505).text, "1.51 µs");
    assert_string_equal(format_duration(999700).text, "1.00 ms");
    assert_string_equal(format_duration(-60542).text, "-60.5 µs");
    assert_string_equal(format_duration(7200500000000).text, "7201 s");
    assert_string_equal(format_time(412160000, 10000).text, "412.16 ms");
    assert_string_equal(format_time(1000000001, 1).text, "1.000000001 s");
    assert_string_equal(format_percent(0.001, 0).text, "<1%");
    assert_string_equal(format_percent(0.999, 0).text, ">99%");
    assert_string_equal(format_percent(1, 1).text, "100.0%");
    assert_string_equal(format_bytes(212 << 20).text, "212 MiB");
    assert_string_equal(format_count(-1234567).text, "-1,234,567");
}

static void durations_need_a_unit(void **state) {
    (void)state;
    int64_t ns;
    assert_true(parse_duration("1.5 ms", &ns) && ns == 1500000);
    assert_true(parse_duration("10µs", &ns) && ns == 10000);
    assert_true(parse_duration("0.000000001s", &ns) && ns == 1);
    assert_false(parse_duration("10", &ns));
    assert_false(parse_duration("ms", &ns));
    assert_false(parse_duration("99999999999s", &ns));
}

static void bars_fill_their_width(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 2000; seed++) {
        uint64_t random = seed;
        int64_t parts[5] = {1};
        int widths[5], cells = (int)random_below(&random, 200), used = 0;
        for (int i = 1; i < 5; i++)
            parts[i] = random_below(&random, (int64_t)1 << random_below(&random, 40));
        apportion(parts, 5, cells, widths);
        for (int i = 0; i < 5; i++) {
            used += widths[i];
            assert_true(parts[i] || !widths[i]);
        }
        assert_int_equal(used, cells);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sanitiser_removes_what_could_drive_a_terminal),
        cmocka_unit_test(clipping_counts_columns),
        cmocka_unit_test(signatures_shorten_to_their_function),
        cmocka_unit_test(a_short_signature_starts_with_what_tells_it_apart),
        cmocka_unit_test(figures_read_naturally),
        cmocka_unit_test(durations_need_a_unit),
        cmocka_unit_test(bars_fill_their_width),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
