#include "symbols/elf_image.h"

#include "base/array.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool elf_image_open(ElfImage *image, const char *path) {
    *image = (ElfImage){0};
    struct stat status;
    /* Opening a device, which drivers map, could have effects. */
    if (stat(path, &status) || !S_ISREG(status.st_mode))
        return false;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    if (!elf || elf_kind(elf) != ELF_K_ELF || gelf_getclass(elf) != ELFCLASS64) {
        elf_end(elf);
        close(descriptor);
        return false;
    }
    *image = (ElfImage){descriptor, elf};
    return true;
}

void elf_image_close(ElfImage *image) {
    if (!image->elf)
        return;
    elf_end(image->elf);
    close(image->descriptor);
    image->elf = NULL;
}

BuildId elf_image_build_id(const ElfImage *image) {
    BuildId id = {0};
    const void *bytes = NULL;
    ssize_t length = image->elf ? dwelf_elf_gnu_build_id(image->elf, &bytes) : 0;
    for (ssize_t i = 0; i < MIN(length, (ssize_t)sizeof id.text / 2); i++)
        snprintf(id.text + 2 * i, 3, "%02x", ((const uint8_t *)bytes)[i]);
    return id;
}

uint64_t elf_image_mapped_address(const ElfImage *image, uint64_t offset) {
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    GElf_Phdr segment;
    for (int i = 0; image->elf && gelf_getphdr(image->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X && offset >= segment.p_offset / page * page &&
            offset < segment.p_offset + segment.p_filesz)
            return segment.p_vaddr - segment.p_offset + offset;
    return offset;
}

uint64_t elf_image_export(const ElfImage *image, const char *name) {
    for (Elf_Scn *section = NULL; image->elf && (section = elf_nextscn(image->elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_DYNSYM)
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Sym symbol;
        for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
            const char *found = elf_strptr(image->elf, header.sh_link, symbol.st_name);
            if (found && symbol.st_shndx != SHN_UNDEF && !strcmp(found, name))
                return symbol.st_value;
        }
    }
    return 0;
}

/* The form of .eh_frame_hdr that every linker writes. Starts count from the index itself. */
typedef struct {
    uint8_t version, pointer_encoding, count_encoding, table_encoding;
    int32_t pointer;
    uint32_t count;
    struct IndexEntry {
        int32_t start, description;
    } table[];
} UnwindIndex;

static int starts_by(const void *entry, const void *offset) {
    return ((const struct IndexEntry *)entry)->start <= *(const int64_t *)offset ? -1 : 1;
}

uint64_t elf_image_function_start(const ElfImage *image, uint64_t address) {
    size_t size = 0;
    const char *bytes = image->elf ? elf_rawfile(image->elf, &size) : NULL;
    GElf_Phdr segment;
    for (int i = 0; bytes && gelf_getphdr(image->elf, i, &segment); i++) {
        if (segment.p_type != PT_GNU_EH_FRAME || segment.p_offset % 4 || segment.p_offset > size ||
            segment.p_filesz > size - segment.p_offset || segment.p_filesz < sizeof(UnwindIndex))
            continue;
        const UnwindIndex *index = (const UnwindIndex *)(bytes + segment.p_offset);
        if (index->count_encoding != DW_EH_PE_udata4 || (index->pointer_encoding & 7) != DW_EH_PE_udata4 ||
            index->table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4) ||
            index->count > (segment.p_filesz - sizeof *index) / sizeof *index->table)
            break;
        int64_t offset = (int64_t)(address - segment.p_vaddr);
        size_t before = count_before(index->table, index->count, sizeof *index->table, &offset, starts_by);
        if (before)
            return segment.p_vaddr + (uint64_t)(int64_t)index->table[before - 1].start;
    }
    return address;
}
