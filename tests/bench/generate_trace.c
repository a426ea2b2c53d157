/* Writes the made-up job as a trace of any size.
 *
 *     generate-trace kineto EVENTS FILE   JSON as PyTorch lays it out, with flows; - is standard output
 *     generate-trace lean EVENTS FILE     the same events in under half the bytes, for the largest profiles
 *     generate-trace nsight EVENTS FILE   an Nsight Systems export, a row for each event
 */
#include "made_up_job.h"
#include "nsight_export.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MICROSECONDS "%" PRId64 ".%03d"
#define SPLIT(ns) (ns) / 1000, (int)((ns) % 1000)

static const char *const categories[] = {"user_annotation", "python_function", "cpu_op",
                                         "cuda_runtime",    "kernel",          "gpu_memcpy"};

static int process_of(const JobEvent *event) {
    return event->kind >= JOB_KERNEL ? 0 : JOB_PROCESS;
}

static void write_arguments(FILE *out, const JobEvent *event) {
    static int64_t index;
    fprintf(out, "      \"External id\": %" PRId64 ",      ", ++index);
    if (event->kind >= JOB_KERNEL)
        fprintf(out, "\"device\": 0, \"context\": 1,      \"stream\": %d, ", event->track);
    if (event->correlation)
        fprintf(out, "\"correlation\": %" PRId64 ",      ", event->correlation);
    if (event->sequence)
        fprintf(out, "\"Sequence number\": %" PRId64 ", \"Fwd thread id\": %d,      ", event->sequence,
                event->track == JOB_BACKWARD_THREAD);
    if (event->kind == JOB_KERNEL)
        fprintf(out,
                "\"queued\": 0,      \"registers per thread\": 32,      \"shared memory\": 0,      "
                "\"blocks per SM\": 1.600000,      \"warps per SM\": 12.800000,      \"grid\": [%d, 1, 1],"
                "      \"block\": [256, 1, 1],      \"est. achieved occupancy %%\": 20",
                128 * event->size);
    else if (event->kind == JOB_COPY)
        fputs("\"bytes\": 4816896, \"memory bandwidth (GB/s)\": 12.04224", out);
    else if (event->kind == JOB_CALL)
        fputs("\"cbid\": 211", out);
    else
        fprintf(out, "\"Record function id\": 0, \"Ev Idx\": %" PRId64, index);
}

static void write_kineto_event(void *out, const JobEvent *event) {
    fprintf(out,
            "  {\n    \"ph\": \"X\", \"cat\": \"%s\", \"name\": \"%s\", \"pid\": %d, \"tid\": %d,\n"
            "    \"ts\": " MICROSECONDS ", \"dur\": " MICROSECONDS ",\n    \"args\": {\n",
            categories[event->kind], event->name, process_of(event), event->track,
            SPLIT(JOB_EPOCH_NS + event->start), SPLIT(event->end - event->start));
    write_arguments(out, event);
    fputs("\n    }\n  },\n", out);
    if (event->correlation)
        fprintf(out,
                "  {\n    \"ph\": \"%c\", \"id\": %" PRId64
                ", \"pid\": %d, \"tid\": %d, \"ts\": " MICROSECONDS
                ",\n    \"cat\": \"ac2g\", \"name\": \"ac2g\"%s\n  },\n",
                event->kind == JOB_CALL ? 's' : 'f', event->correlation, process_of(event), event->track,
                SPLIT(JOB_EPOCH_NS + event->start), event->kind == JOB_CALL ? "" : ", \"bp\": \"e\"");
}

static void write_lean_event(void *out, const JobEvent *event) {
    fprintf(out,
            "{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":%d,\"tid\":%d,\"ts\":" MICROSECONDS
            ",\"dur\":" MICROSECONDS,
            categories[event->kind], event->name, process_of(event), event->track, SPLIT(event->start),
            SPLIT(event->end - event->start));
    if (event->kind >= JOB_KERNEL)
        fprintf(out, ",\"args\":{\"device\":0,\"stream\":%d,\"correlation\":%" PRId64 "}", event->track,
                event->correlation);
    else if (event->correlation)
        fprintf(out, ",\"args\":{\"correlation\":%" PRId64 "}", event->correlation);
    fputs("},\n", out);
}

static bool write_json(const char *path, int64_t events, JobSink sink) {
    static char buffer[1 << 16];
    FILE *out = strcmp(path, "-") ? fopen(path, "w") : stdout;
    if (!out)
        return false;
    setvbuf(out, buffer, _IOFBF, sizeof buffer);
    fputs("{\n  \"schemaVersion\": 1,\n  \"deviceProperties\": [{\"id\": 0, \"name\": \"Synthetic GPU\", "
          "\"totalGlobalMem\": 34079637504, \"numSms\": 80}],\n  \"traceEvents\": [\n",
          out);
    play_job(events, sink, out);
    fprintf(
        out,
        "  {\"ph\": \"M\", \"name\": \"process_name\", \"pid\": %d, \"args\": {\"name\": \"synthetic\"}}\n"
        "  ]\n}\n",
        JOB_PROCESS);
    bool failed = ferror(out);
    return !fclose(out) && !failed;
}

int main(int argc, char **argv) {
    int64_t events = argc == 4 ? strtoll(argv[2], NULL, 10) : 0;
    const char *format = events > 0 ? argv[1] : "";
    if (!strcmp(format, "nsight"))
        return write_nsight_export(argv[3], events) ? 0 : 1;
    JobSink sink = !strcmp(format, "kineto") ? write_kineto_event
                   : !strcmp(format, "lean") ? write_lean_event
                                             : NULL;
    if (!sink) {
        fputs("Usage: generate-trace kineto|lean|nsight EVENTS FILE\n", stderr);
        return 2;
    }
    if (write_json(argv[3], events, sink))
        return 0;
    perror(argv[3]);
    return 1;
}
