#include "record/sampling/address_space.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_COPY = 256 << 20 };

static const char vdso_name[] = "[vdso]";

/* The kernel gives every process the same one, so ours serves. */
static void open_vdso(ElfImage *image) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    int file = header ? memfd_create("vdso", MFD_CLOEXEC) : -1;
    if (file < 0)
        return;
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    if (write(file, header, header->e_shoff + (size_t)header->e_shnum * header->e_shentsize) > 0)
        elf_image_open(image, path);
    close(file);
}

/* Opens it now, as a program may delete a library once it is loaded. */
static Module *find_module(Modules *modules, uint32_t pid, const char *path) {
    bool is_vdso = !strcmp(path, vdso_name);
    if (!is_vdso && (path[0] != '/' || path[1] == '/')) /* "//anon" */
        return NULL;
    char *seen_by_process = memory_format("/proc/%u/root%s", pid, path);
    struct stat status = {0};
    const char *reachable = !stat(seen_by_process, &status) ? seen_by_process
                            : !stat(path, &status)          ? path
                                                            : "";
    char *key = memory_format("%llu %lld.%ld %s", (unsigned long long)status.st_ino,
                              (long long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec, path);
    uint32_t id = pool_intern(&modules->keys, key, strlen(key));
    if (id == modules->list.count) {
        Module *module = memory_new(1, sizeof *module);
        *module = (Module){.path = memory_copy_string(path), .code = NO_ID};
        if (is_vdso)
            open_vdso(&module->image);
        else
            elf_image_open(&module->image, reachable);
        array_push(&modules->list, module);
    }
    free(key);
    free(seen_by_process);
    return modules->list.items[id];
}

uint32_t module_code(Modules *modules, Module *module) {
    if (module->code == NO_ID) {
        unwind_table_init(&module->table, &module->image);
        module->code = sample_log_code(modules->log, FUNCTION_NATIVE, module->path,
                                       elf_image_build_id(&module->image).text);
    }
    return module->code;
}

static int by_start(const void *left, const void *right) {
    return COMPARE(((const Mapping *)left)->start, ((const Mapping *)right)->start);
}

const Mapping *address_space_map(AddressSpace *space, Modules *modules, uint32_t pid, uint64_t start,
                                 uint64_t length, uint64_t offset, const char *path) {
    Mapping added = {start, start + length, 0, find_module(modules, pid, path)};
    if (added.module)
        added.bias = start - elf_image_mapped_address(&added.module->image, offset);
    AddressSpace result = {0};
    array_each (old, space)
        if (old->start < added.start)
            array_push(&result, (Mapping){old->start, MIN(old->end, added.start), old->bias, old->module});
    size_t place = result.count;
    array_push(&result, added);
    array_each (old, space)
        if (old->end > added.end)
            array_push(&result, (Mapping){MAX(old->start, added.end), old->end, old->bias, old->module});
    array_free(space);
    *space = result;
    return &space->items[place];
}

void address_space_refresh(AddressSpace *space, Modules *modules, uint32_t pid) {
    char line[4352];
    snprintf(line, sizeof line, "/proc/%u/maps", pid);
    FILE *maps = fopen(line, "re");
    if (!maps)
        return;
    while (fgets(line, sizeof line, maps)) { /* start-end rwxp offset device inode path */
        char *rest;
        uint64_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
        if (strlen(rest) < 6 || rest[3] != 'x')
            continue;
        uint64_t offset = strtoull(rest + 5, &rest, 16);
        rest[strcspn(rest, "\n")] = '\0';
        const char *path = rest + strcspn(rest, "/[");
        const Mapping *known = address_space_find(space, start);
        if (!known || known->end < end || strcmp(known->module ? known->module->path : "", path) != 0)
            address_space_map(space, modules, pid, start, end - start, offset, path);
    }
    fclose(maps);
}

const Mapping *address_space_find(const AddressSpace *space, uint64_t address) {
    size_t before = array_count_before(space, &(Mapping){.start = address + 1}, by_start);
    return before && address < space->items[before - 1].end ? &space->items[before - 1] : NULL;
}

static void copy_if_gone(const Modules *modules, const Module *module) {
    struct stat opened, named;
    if (!module->image.elf || fstat(module->image.descriptor, &opened) || opened.st_size > LARGEST_COPY ||
        (!stat(module->path, &named) && named.st_ino == opened.st_ino && named.st_dev == opened.st_dev))
        return;
    char *path = memory_format("%s/" SPOOL_CODE_COPY, modules->spool, module->code);
    int copy = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (copy >= 0) {
        if (sendfile(copy, module->image.descriptor, &(off_t){0}, (size_t)opened.st_size) != opened.st_size)
            unlink(path);
        close(copy);
    }
    free(path);
}

void modules_free(Modules *modules) {
    array_each (entry, &modules->list) {
        Module *module = *entry;
        if (module->code != NO_ID)
            copy_if_gone(modules, module);
        unwind_table_free(&module->table);
        elf_image_close(&module->image);
        free(module->path);
        free(module);
    }
    array_free(&modules->list);
    pool_free(&modules->keys);
}
