/* A seeded, made-up training job of any length, with the mix of events that PyTorch's profiler gives. */
#pragma once

#include <stdint.h>

enum { JOB_PROCESS = 1102, JOB_MAIN_THREAD = 1102, JOB_BACKWARD_THREAD = 1262 };
#define JOB_EPOCH_NS INT64_C(1712195495000000000)

typedef enum { JOB_ANNOTATION, JOB_MODULE, JOB_OPERATOR, JOB_CALL, JOB_KERNEL, JOB_COPY } JobKind;

typedef struct {
    JobKind kind;
    const char *name;
    int64_t start, end;  /* from the job's start */
    int track;           /* thread or stream */
    int64_t correlation; /* of a call and its GPU work */
    int64_t sequence;    /* joins a forward operator and its backward one; 0 for none */
    int size;            /* scales shapes, grids and bytes */
} JobEvent;

typedef void (*JobSink)(void *context, const JobEvent *event);

/* Gives whole steps until there are at least `events` events. As in real traces, they are not in order. */
void play_job(int64_t events, JobSink sink, void *context);
