/* The profiles and traces in a folder. Nothing here imports a trace. */
#pragma once

#include "dlperf/profile.h"

/* What a profile says about its run. For a trace it is known once the cache holds its conversion. */
typedef struct {
    bool known, complete, synthetic;
    char *command, *gpu; /* may be NULL */
    char *failure;       /* why a profile does not open, or NULL */
    int64_t duration_ns; /* or UNKNOWN */
    Account account;     /* of all its devices, over the working window */
} Preview;

typedef struct {
    char *path;
    const char *name;   /* within `path` */
    const char *format; /* "profile", a reader's name, or NULL for a folder to browse */
    int64_t modified_s, size;
    bool previewed;
    Preview preview;
} ListedFile;

typedef struct Listing Listing;

/* Whether the path is a folder to browse, and not a recording to open. */
bool is_plain_folder(const char *path);

/* Reads only the start of each file. They come in order of name. NULL on failure. */
Listing *listing_open(const char *folder, const char *rules_path, Error *error);
void listing_close(Listing *listing);
size_t listing_count(const Listing *listing);
const ListedFile *listing_file(const Listing *listing, size_t index);
/* Opens the profile the first time, which takes about a millisecond. */
const Preview *listing_preview(Listing *listing, size_t index);
/* False if it is cancelled (base/progress.h). */
bool listing_preview_all(Listing *listing);
/* Call when a trace has been opened, as its preview may then be known. */
void listing_forget_preview(Listing *listing, size_t index);
