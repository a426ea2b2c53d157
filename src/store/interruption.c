/* Lets a scan be stopped. SQLite asks as it works, so that this also holds while it sorts or skips rows. */
#include "store/reader.h"

enum { INSTRUCTIONS_BETWEEN_CHECKS = 10000 }; /* about a thousand events */

bool profile_should_stop(Profile *profile) {
    if (profile->should_stop && !profile->interrupted)
        profile->interrupted = profile->should_stop(profile->stop_context);
    return profile->interrupted;
}

static int ends_query(void *context) {
    Profile *profile = context;
    return profile->in_scan && profile_should_stop(profile);
}

void profile_on_progress(Profile *profile, bool (*should_stop)(void *context), void *context) {
    profile->should_stop = should_stop;
    profile->stop_context = context;
    sqlite3_progress_handler(profile->database, INSTRUCTIONS_BETWEEN_CHECKS, should_stop ? ends_query : NULL,
                             profile);
}

bool reader_scan_step(Profile *profile, sqlite3_stmt *statement) {
    profile->in_scan = true;
    bool has_row = reader_step(profile, statement);
    profile->in_scan = false;
    return has_row;
}

bool profile_interrupted(const Profile *profile) {
    return profile->interrupted;
}

bool profile_take_interruption(Profile *profile) {
    bool interrupted = profile->interrupted;
    profile->interrupted = false;
    return interrupted;
}

void profile_set_progress(Profile *profile, double share) {
    profile->progress = share;
}

double profile_progress(const Profile *profile) {
    return profile->progress;
}
