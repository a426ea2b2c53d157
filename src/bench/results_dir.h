/* The folder of --results-dir: results.txt, results.json, timings/ and profiles/. */
#pragma once

#include "bench/cases.h"

/* Makes the folder. It refuses one that holds results, which would be lost or mixed with the new ones. */
bool results_dir_prepare(const char *folder, Error *error);
/* For the case's next process. Makes the folder that it lies in. */
char *results_profile_path(const char *folder, const Plan *plan, const Case *own);
bool results_dir_write(const char *folder, const Bench *bench, Error *error);
