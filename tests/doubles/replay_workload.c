/* replay-workload FILE: hands recorded rows to the stand-in CUPTI. Each line is
 * "KIND START END DEVICE CONTEXT STREAM-OR-THREAD CORRELATION NAME", with CUPTI's number for the kind. */
#include "scenario.h"
#include "stand_in.h"

#include <cupti_runtime_cbid.h>

enum { KIND, START, END, DEVICE, CONTEXT, PLACE, CORRELATION, COLUMNS };

#define OPERATION(row) \
    .kind = (CUpti_ActivityKind)(row)[KIND], .start = (row)[START], .end = (row)[END], \
    .deviceId = (uint32_t)(row)[DEVICE], .contextId = (uint32_t)(row)[CONTEXT], \
    .streamId = (uint32_t)(row)[PLACE], .correlationId = (uint32_t)(row)[CORRELATION]

static StandInRecord record_of(const uint64_t *row, const char *name) {
    switch (row[KIND]) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        return (StandInRecord){.kernel = {OPERATION(row), .name = name}};
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        return (StandInRecord){.copy = {OPERATION(row)}};
    case CUPTI_ACTIVITY_KIND_MEMSET:
        return (StandInRecord){.set = {OPERATION(row)}};
    default:
        return (StandInRecord){.call = {.kind = CUPTI_ACTIVITY_KIND_RUNTIME,
                                        .cbid = CUPTI_RUNTIME_TRACE_CBID_cudaLaunchKernel_v7000,
                                        .start = row[START],
                                        .end = row[END],
                                        .threadId = (uint32_t)row[PLACE],
                                        .correlationId = (uint32_t)row[CORRELATION]}};
    }
}

int main(int argc, char **argv) {
    FILE *rows = argc == 2 ? fopen(argv[1], "r") : NULL;
    EXPECT(rows);
    cuInit(0);
    char *line = NULL;
    for (size_t size = 0; getline(&line, &size, rows) > 0;) {
        uint64_t row[COLUMNS];
        char *rest = line;
        for (int column = 0; column < COLUMNS; column++)
            row[column] = strtoull(rest, &rest, 10);
        rest[strcspn(rest, "\n")] = '\0';
        stand_in_emit(record_of(row, rest + 1));
    }
    free(line);
    fclose(rows);
    return 0;
}
