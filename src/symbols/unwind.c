#include "symbols/unwind.h"

#include <dwarf.h>
#include <gelf.h>
#include <string.h>

enum { MOST_REMEMBERED_RULES = 1 << 14, DEEPEST_EXPRESSION = 8 };

static bool has_section(Elf *elf, const char *name) {
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *found = gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (found && !strcmp(found, name))
            return true;
    }
    return false;
}

void unwind_table_init(UnwindTable *table, const ElfImage *image) {
    *table = (UnwindTable){0};
    if (!image->elf)
        return;
    table->eh_frame = dwarf_getcfi_elf(image->elf);
    if (has_section(image->elf, ".debug_frame"))
        table->dwarf = dwarf_begin_elf(image->elf, DWARF_C_READ, NULL);
}

static void forget_rules(UnwindTable *table) {
    array_each (rule, &table->rules)
        free(*rule);
    array_free(&table->rules);
    pool_free(&table->addresses);
}

void unwind_table_free(UnwindTable *table) {
    forget_rules(table);
    if (table->eh_frame)
        dwarf_cfi_end(table->eh_frame);
    if (table->dwarf)
        dwarf_end(table->dwarf);
}

static Dwarf_Frame *find_rule(UnwindTable *table, uint64_t address) {
    if (table->rules.count >= MOST_REMEMBERED_RULES)
        forget_rules(table);
    uint32_t id = pool_intern(&table->addresses, &address, sizeof address);
    if (id < table->rules.count)
        return table->rules.items[id];
    Dwarf_Frame *rule = NULL;
    if (dwarf_cfi_addrframe(table->eh_frame, address, &rule) &&
        dwarf_cfi_addrframe(dwarf_getcfi(table->dwarf), address, &rule))
        rule = NULL;
    array_push(&table->rules, rule);
    return rule;
}

static bool read_stack(const UnwindState *state, uint64_t address, uint64_t *value) {
    uint64_t offset = address - state->stack_start;
    if (offset >= state->stack_size || state->stack_size - offset < sizeof *value)
        return false;
    memcpy(value, state->stack + offset, sizeof *value);
    return true;
}

static bool read_register(const UnwindState *state, uint64_t number, uint64_t offset, uint64_t *value) {
    if (number >= REGISTER_COUNT)
        return false;
    *value = state->registers[number] + offset;
    return true;
}

/* False unless the operation only pushes a value. */
static bool operand(const UnwindState *state, const Dwarf_Op *op, uint64_t cfa, uint64_t *value) {
    if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
        return read_register(state, op->atom - DW_OP_breg0, op->number, value);
    if (op->atom == DW_OP_bregx || op->atom == DW_OP_regx)
        return read_register(state, op->number, op->atom == DW_OP_bregx ? op->number2 : 0, value);
    if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
        *value = op->atom - DW_OP_lit0;
    else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
        *value = op->number;
    else if (op->atom == DW_OP_call_frame_cfa)
        *value = cfa;
    else
        return false;
    return true;
}

static bool combine(uint8_t atom, uint64_t *left, uint64_t right) {
    switch (atom) {
    case DW_OP_plus:
        *left += right;
        return true;
    case DW_OP_minus:
        *left -= right;
        return true;
    case DW_OP_mul:
        *left *= right;
        return true;
    case DW_OP_and:
        *left &= right;
        return true;
    case DW_OP_shl:
        *left <<= right & 63;
        return true;
    case DW_OP_ge:
        *left = (int64_t)*left >= (int64_t)right;
        return true;
    default:
        return false;
    }
}

/* Knows what is used by compilers, linkage stubs, signal frames and code that realigns its stack. */
static bool evaluate(const UnwindState *state, const Dwarf_Op *ops, size_t count, uint64_t cfa,
                     uint64_t *result) {
    uint64_t values[DEEPEST_EXPRESSION] = {0};
    size_t top = 0;
    for (const Dwarf_Op *op = ops; op < ops + count; op++) {
        bool known = top > 0;
        if (top + 1 < DEEPEST_EXPRESSION && operand(state, op, cfa, &values[top + 1]))
            known = ++top;
        else if (op->atom == DW_OP_plus_uconst)
            values[top] += op->number;
        else if (op->atom == DW_OP_deref)
            known = known && read_stack(state, values[top], &values[top]);
        else if (op->atom != DW_OP_stack_value)
            known = top > 1 && (top--, combine(op->atom, &values[top], values[top + 1]));
        if (!known)
            return false;
    }
    *result = values[top];
    return top > 0;
}

/* Leaves `value` alone if the frame did not change the register. */
static UnwindResult restore(const UnwindState *state, Dwarf_Frame *rule, int number, uint64_t cfa,
                            uint64_t *value) {
    Dwarf_Op room[3], *ops = NULL;
    size_t count = 0;
    uint64_t place;
    if (dwarf_frame_register(rule, number, room, &ops, &count))
        return UNWIND_FAILED;
    if (!count)
        return ops ? UNWIND_OUTERMOST : UNWIND_STEPPED;
    if (!evaluate(state, ops, count, cfa, &place))
        return UNWIND_FAILED;
    if (ops[count - 1].atom == DW_OP_stack_value || ops[count - 1].atom == DW_OP_regx)
        *value = place;
    else if (!read_stack(state, place, value))
        return UNWIND_FAILED;
    return UNWIND_STEPPED;
}

static UnwindResult step_by_rule(const UnwindState *state, Dwarf_Frame *rule, UnwindState *caller) {
    Dwarf_Op *ops;
    size_t count;
    uint64_t cfa;
    int return_register = dwarf_frame_info(rule, NULL, NULL, &caller->is_interrupted);
    if (return_register < 0 || return_register >= REGISTER_COUNT || dwarf_frame_cfa(rule, &ops, &count) ||
        !evaluate(state, ops, count, 0, &cfa))
        return UNWIND_FAILED;
    /* One that is out of reach was popped already, or will not be needed. */
    for (uint32_t left = PRESERVED_REGISTERS; left; left &= left - 1)
        restore(state, rule, __builtin_ctz(left), cfa, &caller->registers[__builtin_ctz(left)]);
    caller->registers[REGISTER_SP] = cfa;
    return restore(state, rule, return_register, cfa, &caller->registers[REGISTER_RETURN]);
}

static UnwindResult step_by_frame_pointer(const UnwindState *state, UnwindState *caller) {
    uint64_t frame = state->registers[REGISTER_FP];
    caller->registers[REGISTER_SP] = frame + 16;
    return read_stack(state, frame, &caller->registers[REGISTER_FP]) &&
                   read_stack(state, frame + 8, &caller->registers[REGISTER_RETURN]) &&
                   caller->registers[REGISTER_RETURN]
               ? UNWIND_STEPPED
               : UNWIND_FAILED;
}

UnwindResult unwind_step(UnwindState *state, UnwindTable *table, uint64_t address) {
    Dwarf_Frame *rule = table ? find_rule(table, address) : NULL;
    UnwindState caller = *state;
    caller.is_interrupted = false;
    UnwindResult result = rule ? step_by_rule(state, rule, &caller) : step_by_frame_pointer(state, &caller);
    if (result != UNWIND_STEPPED)
        return result;
    /* On Arm the high bits may hold a signature. */
    caller.pc = caller.registers[REGISTER_RETURN] & ((UINT64_C(1) << 48) - 1);
    uint64_t from = state->registers[REGISTER_SP], to = caller.registers[REGISTER_SP];
    if (to < from || (to == from && !state->is_interrupted))
        return UNWIND_FAILED;
    *state = caller;
    return UNWIND_STEPPED;
}
