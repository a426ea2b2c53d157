/* A step that cannot end until the test lets it, so that nothing depends on which thread is quicker. */
#include "base/progress.h"
#include "profile/last_step.h"
#include "random_profile.h"
#include "unit.h"

#include <semaphore.h>

static sem_t may_end, discarded;

static void add_one(void *state) {
    sem_wait(&may_end);
    ++*(int *)state;
}

static void discard(void *state) {
    if (*(int *)state == 42)
        sem_post(&discarded);
}

typedef struct {
    int reports;
    bool cancels;
} Watcher;

static bool act_at_third_report(void *context, const char *activity, int percent) {
    (void)activity;
    (void)percent;
    Watcher *watcher = context;
    if (++watcher->reports == 3 && !watcher->cancels)
        sem_post(&may_end);
    return watcher->reports == 3 && watcher->cancels;
}

static int add_one_to_41(bool cancels) {
    RandomProfile subject = {0};
    random_profile_init(&subject, 1, 10);
    Watcher watcher = {.cancels = cancels};
    profile_report_progress(subject.profile);
    progress_watch(act_at_third_report, &watcher);
    int value = 41;
    take_last_step(subject.profile, (LastStep){add_one, discard}, &value, sizeof value);
    assert_int_equal(profile_take_interruption(subject.profile), cancels);
    progress_watch(NULL, NULL);
    progress_end();
    random_profile_free(&subject);
    return value;
}

static void progress_is_reported_until_the_result_comes(void **state) {
    (void)state;
    assert_int_equal(add_one_to_41(false), 42);
    assert_int_equal(sem_trywait(&discarded), -1);
}

static void a_cancelled_step_outlives_its_profile_and_frees_its_result(void **state) {
    (void)state;
    assert_int_equal(add_one_to_41(true), 0);
    sem_post(&may_end);
    assert_int_equal(sem_wait(&discarded), 0);
}

int main(void) {
    sem_init(&may_end, 0, 0);
    sem_init(&discarded, 0, 0);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(progress_is_reported_until_the_result_comes),
        cmocka_unit_test(a_cancelled_step_outlives_its_profile_and_frees_its_result),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
