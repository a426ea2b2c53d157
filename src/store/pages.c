#include "store/pages.h"

#include "base/sqlite_header.h"

#include <assert.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    INTERIOR_TYPE = 2,
    LEAF_TYPE = 10,
    LEAF_HEADER = 8,
    CHILD_SIZE = 4,                              /* an interior page has one in its header and each cell */
    LOCK_PAGE = (1 << 30) / STORE_PAGE_SIZE + 1, /* which SQLite leaves unused */
    LONGEST_ROW =
        5 + MOST_PAGE_COLUMNS * 9 + LONGEST_PAGE_BLOB, /* a cell of up to 1,002 bytes never overflows */
    MOST_LEVELS = 16,
    PAGES_A_WRITE = 64,
    PAGES_A_SEND = 512,
};

/* Cells grow down from the end, and their offsets up from the header. */
typedef struct {
    uint8_t bytes[STORE_PAGE_SIZE];
    size_t cells, content, last_size;
} Page;

struct PageWriter {
    int descriptor, failure;
    uint32_t root;
    uint32_t written, waiting, sent_to_disk; /* in pages */
    size_t usable;
    int height;
    Page open[MOST_LEVELS]; /* the rightmost of each level, from the leaf up */
    uint8_t output[PAGES_A_WRITE][STORE_PAGE_SIZE];
};

static void put_16(uint8_t *at, size_t value) {
    memcpy(at, &(uint16_t){htobe16((uint16_t)value)}, 2);
}

static void put_32(uint8_t *at, uint32_t value) {
    memcpy(at, &(uint32_t){htobe32(value)}, 4);
}

static void write_at(PageWriter *pages, const uint8_t *bytes, size_t length, off_t offset) {
    while (length && !pages->failure) {
        ssize_t done = pwrite(pages->descriptor, bytes, length, offset);
        if (done > 0) {
            bytes += done;
            offset += done;
            length -= (size_t)done;
        } else if (!done || errno != EINTR) {
            pages->failure = done ? errno : ENOSPC;
        }
    }
}

static void flush(PageWriter *pages) {
    write_at(pages, *pages->output, (size_t)pages->waiting * STORE_PAGE_SIZE,
             (off_t)pages->written * STORE_PAGE_SIZE);
    pages->written += pages->waiting;
    pages->waiting = 0;
    /* The disk works while we do, which shortens the sync at the end. That one reports any failure. */
    if (pages->written - pages->sent_to_disk >= PAGES_A_SEND) {
        sync_file_range(pages->descriptor, (off_t)pages->sent_to_disk * STORE_PAGE_SIZE, 0,
                        SYNC_FILE_RANGE_WRITE);
        pages->sent_to_disk = pages->written;
    }
}

/* Returns the page's number. */
static uint32_t append_page(PageWriter *pages, const Page *page) {
    if (pages->written + pages->waiting + 1 == LOCK_PAGE) {
        flush(pages);
        pages->written++;
    }
    memcpy(pages->output[pages->waiting++], page->bytes, STORE_PAGE_SIZE);
    if (pages->waiting == PAGES_A_WRITE)
        flush(pages);
    return pages->written + pages->waiting;
}

static size_t offsets_end(const Page *page, int level) {
    return LEAF_HEADER + (level ? CHILD_SIZE : 0) + 2 * page->cells;
}

static void seal(Page *page, int level, uint32_t last_child) {
    memset(page->bytes, 0, LEAF_HEADER);
    memset(page->bytes + offsets_end(page, level), 0, page->content - offsets_end(page, level));
    page->bytes[0] = level ? INTERIOR_TYPE : LEAF_TYPE;
    put_16(page->bytes + 3, page->cells);
    put_16(page->bytes + 5, page->content);
    if (level)
        put_32(page->bytes + LEAF_HEADER, last_child);
}

/* Every row is in the tree once: a full page gives up its last, to stand between it and the next. */
static void add_cell(PageWriter *pages, int level, uint32_t child, const uint8_t *row, size_t row_size) {
    Page *page = &pages->open[level];
    size_t child_size = level ? CHILD_SIZE : 0, size = child_size + row_size;
    if (level == pages->height) {
        pages->height++;
        page->content = pages->usable;
    } else if (offsets_end(page, level) + 2 + size > page->content) {
        uint8_t divider[CHILD_SIZE + LONGEST_ROW];
        uint32_t last_child;
        memcpy(divider, page->bytes + page->content, page->last_size);
        memcpy(&last_child, divider, sizeof last_child);
        page->content += page->last_size;
        page->cells--;
        seal(page, level, be32toh(last_child));
        add_cell(pages, level + 1, append_page(pages, page), divider + child_size,
                 page->last_size - child_size);
        page->cells = 0;
        page->content = pages->usable;
    }
    page->content -= page->last_size = size;
    put_16(page->bytes + offsets_end(page, level), page->content);
    page->cells++;
    if (level)
        put_32(page->bytes + page->content, child);
    memcpy(page->bytes + page->content + child_size, row, row_size);
}

/* Returns the value's serial type. Stores eight bytes, whatever its size. */
static uint8_t put_integer(uint8_t **at, int64_t value) {
    static const uint8_t types[] = {1, 2, 3, 4, 5, 5, 6, 6}, sizes[] = {1, 2, 3, 4, 6, 6, 8, 8};
    if (value == INT64_MIN || (uint64_t)value <= 1)
        return value < 0 ? 0 : 8 + (uint8_t)value;
    int extra_bytes = (63 - __builtin_clrsbll(value)) / 8, size = sizes[extra_bytes];
    memcpy(*at, &(uint64_t){htobe64((uint64_t)value << (64 - 8 * size))}, 8);
    *at += size;
    return types[extra_bytes];
}

/* SQLite's varint, for values under 2^14. It ends at `end`, and its start is returned. */
static uint8_t *put_varint_before(uint8_t *end, size_t value) {
    *--end = value & 0x7f;
    if (value >= 0x80)
        *--end = (uint8_t)(0x80 | value >> 7);
    return end;
}

bool pages_add_row(PageWriter *pages, const int64_t *integers, int count, const Buffer *blob) {
    assert(count <= MOST_PAGE_COLUMNS && blob->count <= LONGEST_PAGE_BLOB);
    uint8_t row[LONGEST_ROW + 8], *body = row + 5 + MOST_PAGE_COLUMNS, *end = body;
    uint8_t *types = put_varint_before(body, 12 + 2 * blob->count) - count;
    for (int i = 0; i < count; i++)
        types[i] = put_integer(&end, integers[i]);
    if (blob->count)
        memcpy(end, blob->items, blob->count);
    end += blob->count;
    uint8_t *record = types - 1;
    *record = (uint8_t)(body - record);
    uint8_t *cell = put_varint_before(record, (size_t)(end - record));
    add_cell(pages, 0, 0, cell, (size_t)(end - cell));
    return !pages->failure;
}

PageWriter *pages_open(const char *path, uint32_t root) {
    PageWriter *pages = memory_new(1, sizeof *pages);
    struct stat status = {0};
    uint8_t reserved = 0;
    pages->descriptor = open(path, O_RDWR | O_CLOEXEC);
    if (pages->descriptor < 0 || fstat(pages->descriptor, &status) ||
        pread(pages->descriptor, &reserved, 1, SQLITE_RESERVED_AT) < 0)
        pages->failure = errno;
    pages->root = root;
    pages->written = (uint32_t)(status.st_size / STORE_PAGE_SIZE);
    pages->usable = STORE_PAGE_SIZE - reserved;
    return pages;
}

int pages_finish(PageWriter *pages) {
    uint32_t child = 0;
    for (int level = 0; level < pages->height; level++) {
        Page *page = &pages->open[level];
        seal(page, level, child);
        if (level + 1 < pages->height)
            child = append_page(pages, page);
        else
            write_at(pages, page->bytes, STORE_PAGE_SIZE, (off_t)(pages->root - 1) * STORE_PAGE_SIZE);
    }
    flush(pages);
    uint8_t count[4];
    put_32(count, pages->written);
    write_at(pages, count, sizeof count, SQLITE_PAGE_COUNT_AT);
    int failure = pages->failure;
    if (pages->descriptor >= 0 && close(pages->descriptor) && !failure)
        failure = errno;
    free(pages);
    return failure;
}
