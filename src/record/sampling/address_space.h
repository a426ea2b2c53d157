/* Which code a process has where, kept in step with its mappings so that an address is read against the
 * library that was there at the time. */
#pragma once

#include "record/sampling/sample_log.h"
#include "symbols/unwind.h"

/* A mapped file, shared by the processes that have it. */
typedef struct {
    char *path;
    ElfImage image;
    UnwindTable table;
    uint32_t code; /* NO_ID until a sample meets it */
} Module;

typedef struct {
    const char *spool;
    SampleLog *log;
    Pool keys;
    ARRAY(Module *) list;
} Modules;

typedef struct {
    uint64_t start, end;
    uint64_t bias;  /* an address here, less this, is as linked */
    Module *module; /* NULL for generated code */
} Mapping;

typedef ARRAY(Mapping) AddressSpace;

/* Replaces whatever was there. `offset` is into the file. */
const Mapping *address_space_map(AddressSpace *space, Modules *modules, uint32_t pid, uint64_t start,
                                 uint64_t length, uint64_t offset, const char *path);
/* Adds what /proc shows, for when mapping records were lost. */
void address_space_refresh(AddressSpace *space, Modules *modules, uint32_t pid);
const Mapping *address_space_find(const AddressSpace *space, uint64_t address);

uint32_t module_code(Modules *modules, Module *module);
/* First copies into the spool what was sampled and has since been deleted or replaced. */
void modules_free(Modules *modules);
