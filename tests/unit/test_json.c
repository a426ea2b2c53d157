#include "import/json.h"
#include "unit.h"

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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
