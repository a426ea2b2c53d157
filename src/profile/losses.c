#include "profile/losses.h"

#include <string.h>

const char *lost_gpu_work(Profile *profile) {
    static const char *const kinds[] = {"dropped-record", "unreadable-record", "untimed-record",
                                        "flush-failed", "untraced-process"};
    array_each (anomaly, &profile_catalog(profile)->anomalies) {
        const char *kind = profile_string(profile, anomaly->kind);
        const char *message = profile_string(profile, anomaly->message);
        /* A program that never uses a GPU has lost nothing. */
        if (!strcmp(kind, "no-gpu-data") && strstr(message, "CUPTI"))
            return message;
        for (size_t i = 0; i < LENGTH(kinds); i++)
            if (!strcmp(kind, kinds[i]))
                return message;
    }
    return NULL;
}
