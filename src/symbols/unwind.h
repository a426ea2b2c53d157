/* Steps from a frame to its caller over a copy of the stack, by the call frame information that libdw reads.
 * libdwfl's own walker would parse it again for every frame of every sample. */
#pragma once

#include "base/pool.h"
#include "symbols/elf_image.h"

#include <elfutils/libdw.h>

/* Registers have their DWARF numbers. The masks are of those that a call preserves. */
#if defined(__aarch64__)
enum { REGISTER_FP = 29, REGISTER_RETURN = 30, REGISTER_SP = 31, REGISTER_COUNT = 32 };
#define PRESERVED_REGISTERS UINT32_C(0x3ff80000)
#else
enum { REGISTER_FP = 6, REGISTER_SP = 7, REGISTER_RETURN = 16, REGISTER_COUNT = 17 };
#define PRESERVED_REGISTERS UINT32_C(0xf048)
#endif

typedef struct {
    uint64_t pc, registers[REGISTER_COUNT];
    bool is_interrupted; /* `pc` is the next instruction to run, and not a return address */
    const uint8_t *stack;
    uint64_t stack_start, stack_size;
} UnwindState;

/* One image's rules, remembered by address. */
typedef struct {
    Dwarf_CFI *eh_frame;
    Dwarf *dwarf; /* only if it has a .debug_frame */
    Pool addresses;
    ARRAY(Dwarf_Frame *) rules;
} UnwindTable;

typedef enum { UNWIND_STEPPED, UNWIND_OUTERMOST, UNWIND_FAILED } UnwindResult;

void unwind_table_init(UnwindTable *table, const ElfImage *image);
void unwind_table_free(UnwindTable *table);

/* An address inside the instruction that the frame is at. */
static inline uint64_t unwind_position(const UnwindState *state) {
    return state->pc - !state->is_interrupted;
}

/* `address` is unwind_position as linked. Without a table or a rule, it tries the frame pointer. */
UnwindResult unwind_step(UnwindState *state, UnwindTable *table, uint64_t address);
