/* A program or library, mapped for reading. Addresses are as linked. */
#pragma once

#include <libelf.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int descriptor;
    Elf *elf; /* NULL if it is not open */
} ElfImage;

typedef struct {
    char text[2 * 32 + 1]; /* in hexadecimal; empty if there is none */
} BuildId;

/* False unless it is a regular 64-bit ELF file. */
bool elf_image_open(ElfImage *image, const char *path);
void elf_image_close(ElfImage *image);
BuildId elf_image_build_id(const ElfImage *image);
/* The address of an executable mapping that starts at this offset in the file. */
uint64_t elf_image_mapped_address(const ElfImage *image, uint64_t offset);
/* The address of a symbol that it defines and exports, or 0. Linear in the symbols. */
uint64_t elf_image_export(const ElfImage *image, const char *name);
/* Where the function around `address` starts, by the unwind index that stripping leaves; else `address`. */
uint64_t elf_image_function_start(const ElfImage *image, uint64_t address);
