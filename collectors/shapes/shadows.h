/* What we know of each descriptor of cuDNN's graph API, by its address. Every function takes a lock. */
#pragma once

#include "shapes/call.h"

typedef enum { ROLE_X, ROLE_W, ROLE_Y, ROLE_COUNT } TensorRole;

typedef struct {
    Tensor tensors[ROLE_COUNT]; /* an operation's; a tensor keeps itself as the first */
    const char *mode;
    int operation; /* the descriptor's type */
    Call call;     /* of a graph, and of all that is built on one */
} Shadow;

/* Zeroed if the descriptor is unknown. */
Shadow shadow_of(const void *descriptor);
void shadow_set(const void *descriptor, const Shadow *shadow);
void shadow_forget(const void *descriptor);
