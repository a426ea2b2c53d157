#include "import/unread_formats.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    const char *magic;
    size_t length;
    const char *explanation;
} Signature;

#define SIGNATURE(magic, explanation) \
    { magic, sizeof(magic) - 1, explanation }

static const Signature signatures[] = {
    SIGNATURE("NVR\0", "an Nsight Compute report, which has no timeline and is not read; open it with 'ncu "
                       "--import', or record with 'dlperf-tui run' or 'nsys profile'"),
    SIGNATURE("\x89HDF\r\n", "an HDF5 file, which is not read; from Nsight Systems, use 'nsys export --type "
                             "sqlite'"),
    SIGNATURE("PERFILE2", "a perf.data file, which is not read; record with 'dlperf-tui run --sample'"),
    SIGNATURE("PK\3\4", "a zip archive; unpack it with 'unzip' and open the trace inside"),
    SIGNATURE("\x28\xb5\x2f\xfd", "compressed with zstd; pipe it in: zstd -dc FILE | dlperf-tui -"),
    SIGNATURE("\xfd\x37zXZ\0", "compressed with xz; pipe it in: xz -dc FILE | dlperf-tui -"),
    SIGNATURE("BZh", "compressed with bzip2; pipe it in: bzip2 -dc FILE | dlperf-tui -"),
    SIGNATURE("\x1f\x8b", "gzipped twice; pipe it in: gzip -dc FILE | dlperf-tui -"),
    SIGNATURE("\177ELF", "a program; to profile it, use 'dlperf-tui run'"),
    SIGNATURE("version https://git-lfs", "a Git LFS pointer and not the file itself; run 'git lfs pull'"),
};

enum { VARINT = 0, FIXED64 = 1, NESTED = 2, FIXED32 = 5, WIRE_BITS = 3 };

typedef struct {
    uint64_t number, type;
    ByteReader content; /* of a nested field, as far as the window has it */
} ProtobufField;

static bool next_field(ByteReader *message, ProtobufField *field) {
    uint64_t tag = read_varint(message), length = 0;
    *field = (ProtobufField){.number = tag >> WIRE_BITS, .type = tag & ((1 << WIRE_BITS) - 1)};
    if (field->type == VARINT)
        read_varint(message);
    else if (field->type == NESTED)
        length = read_varint(message);
    else if (field->type == FIXED64 || field->type == FIXED32)
        length = field->type == FIXED64 ? 8 : 4;
    else
        return false;
    field->content = (ByteReader){message->next, message->next, false};
    message->next = field->content.end += MIN(length, (uint64_t)(message->end - message->next));
    return field->number && !message->failed;
}

/* Perfetto's Trace and TensorFlow's XSpace are each a list in field 1: of packets, and of planes, whose
 * field 2 is a name such as "/host:CPU". */
static const char *explain_protobuf(const Input *input) {
    const uint8_t *bytes = (const uint8_t *)input->window.items;
    ByteReader file = {bytes, bytes + input->window.count, false};
    ProtobufField item, field;
    size_t fields = 0;
    for (int i = 0; i < 4 && file.next < file.end; i++) {
        if (!next_field(&file, &item) || item.number != 1 || item.type != NESTED)
            return NULL;
        for (; item.content.next < item.content.end; fields++) {
            if (!next_field(&item.content, &field))
                break;
            const char *name = (const char *)field.content.next;
            if (field.number == 2 && field.type == NESTED &&
                (text_after(name, "/host:") || text_after(name, "/device:") ||
                 text_after(name, "Task Environment")))
                return "a TensorFlow or JAX .xplane.pb, which is not read; open the .trace.json.gz beside it, "
                       "which JAX writes with create_perfetto_trace=True and XProf's trace viewer exports";
        }
        if (item.content.next < item.content.end && file.next < file.end)
            return NULL;
    }
    return fields ? "a Perfetto protobuf trace, which is not read; convert it with 'traceconv json FILE "
                    "trace.json'"
                  : NULL;
}

static bool is_text(const Input *input) {
    for (size_t i = 0; i < input->window.count; i++)
        if ((unsigned char)input->window.items[i] < ' ' && !isspace((unsigned char)input->window.items[i]))
            return false;
    return true;
}

bool is_protobuf(const Input *input) {
    return input->window.count && *input->window.items == '\n' && !is_text(input) && explain_protobuf(input);
}

static const char *explain(const Input *input) {
    enum { TAR_MAGIC_AT = 257 };
    if (input->is_folder)
        return "a folder that holds no recording; name a profile or a trace";
    const Buffer *start = &input->window;
    if (!start->count)
        return input->broken ? "the gzip data is damaged from its start; copy the file again"
                             : "the file is empty; check that the job finished writing it";
    for (size_t i = 0; i < LENGTH(signatures); i++)
        if (start->count >= signatures[i].length &&
            !memcmp(start->items, signatures[i].magic, signatures[i].length))
            return signatures[i].explanation;
    if (start->count > TAR_MAGIC_AT && text_after(start->items + TAR_MAGIC_AT, "ustar"))
        return "a tar archive; unpack it with 'tar xf' and open the trace inside";
    if (text_after(start->items, "&&&& RUNNING TensorRT"))
        return "trtexec's log, which is not read; run trtexec with --exportProfile=FILE and open that";
    return is_protobuf(input)
               ? explain_protobuf(input)
               : "not a recognised trace; give a PyTorch or Chrome trace, an Nsight Systems report or "
                 "trtexec's JSON";
}

bool explain_unread_format(const Input *input, Error *error) {
    return error_set(error, "%s: %s", input->path, explain(input));
}
