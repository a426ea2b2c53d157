/* The structs that ITT's static part shares with a collector, up to the last field that we use. Intel
 * publishes them in no installed header, and keeps them stable so that old binaries work with new tools. */
#pragma once

#include <pthread.h>
#include <stdint.h>

#define ITT_NO_TIMESTAMP UINT64_MAX

enum { ITT_SCOPE_HOST = 1 };

typedef void (*IttFunction)(void);

typedef struct {
    uint64_t words[3];
} IttId;

typedef struct {
    volatile int enabled; /* callers check it, and programs clear it to silence a domain */
    const char *name;
    void *wide_name;
    int reserved;
    const void *collectors_own;
    void *next;
} IttDomain;

typedef struct {
    const char *text;
    void *wide_text;
    int reserved;
    const void *collectors_own;
    void *next;
} IttString;

typedef struct {
    const char *name; /* NULL ends the list */
    IttFunction *pointer;
    IttFunction first_call, unserved;
    int group;
} IttSlot;

typedef struct {
    unsigned char magic[8];
    unsigned long version[3];
    long initialised, mutex_initialised, counter;
    pthread_mutex_t mutex;
    void *library, *error_handler, *paths;
    IttSlot *slots;
} IttGlobal;
