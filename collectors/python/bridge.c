/* What the Python hook calls through ctypes; see _dlperf/spool.py. */
#include "python/bridge.h"

#include "core/window.h"
#include "core/writer.h"
#include "nvtx/names.h"
#include "nvtx/ranges.h"

static const void *domains[PYTHON_DOMAIN_COUNT];
static _Thread_local bool iteration_counts;

int dlperf_python_start(void) {
    for (int domain = 0; domain < PYTHON_DOMAIN_COUNT; domain++)
        if (!(domains[domain] = name_register(spool_python_domain(domain))))
            return 0;
    return collector_start();
}

int dlperf_python_window_is_open(void) {
    return window_holds(now_ns());
}

void dlperf_python_push(PythonDomain domain, const char *name) {
    range_push(domains[domain], text_of(name));
}

void dlperf_python_pop(PythonDomain domain) {
    range_pop(domains[domain]);
}

void dlperf_python_begin_iteration(void) {
    range_mark(domains[PYTHON_STEPS], text_of(SPOOL_ITERATION_BEGINS));
}

/* Both marks of an iteration must fall inside a capture window that it opens or closes. */
void dlperf_python_end_iteration(void) {
    range_mark(domains[PYTHON_STEPS], text_of(SPOOL_ITERATION_ENDS));
    if (iteration_counts)
        window_iteration_ended();
    iteration_counts = !ranges_have_iterations() && window_iteration_begins();
    dlperf_python_begin_iteration();
}

void dlperf_python_note(const char *text) {
    writer_append(SPOOL_NOTE, &(SpoolMoment){.time = now_ns()}, sizeof(SpoolMoment), text);
}

void dlperf_python_node_file(const char *name, int64_t origin) {
    writer_append(SPOOL_NODE_FILE, &(SpoolMoment){.time = origin}, sizeof(SpoolMoment), name);
}
