#include "mri/vm/jit_map.h"

enum { PAGE_BITS = 12, OFFSET_MASK = (1 << PAGE_BITS) - 1, GROWTH = 32 };

/* Each entry is a bytecode pc, shifted left, and the offset in the page where its code begins. */
struct code_page {
    uint64_t *entries;
    uint32_t count, capacity;
};

/* YJIT has one region for all code, and begins at its lowest address. */
static struct {
    _Atomic uintptr_t start, end;
    struct code_page *pages;
    size_t page_count;
} map;

_Atomic(const rb_execution_context_t *) yp_jit_compiling_for;

static struct code_page *
page_to_write(size_t index)
{
    if (index < map.page_count) return &map.pages[index];
    size_t count = 2 * (index + 1);
    struct code_page *pages = realloc(map.pages, count * sizeof *pages);
    if (!pages) return NULL;
    memset(pages + map.page_count, 0, (count - map.page_count) * sizeof *pages);
    map.pages = pages;
    map.page_count = count;
    return &pages[index];
}

/* A NULL `pc` ends a block. Without the memory, samples in this code get the frame's saved pc. */
void
yp_on_jit_position(const uint8_t *code, const VALUE *pc)
{
    uintptr_t address = (uintptr_t)code;
    if (!map.start) map.start = address & ~(uintptr_t)OFFSET_MASK;
    struct code_page *page =
        address < map.start ? NULL : page_to_write((address - map.start) >> PAGE_BITS);
    if (!page) return;
    if (address > map.end) map.end = address;

    /* YJIT goes back over a jump that it no longer needs, and over pages that it has freed. */
    uint64_t offset = address & OFFSET_MASK;
    while (page->count && (page->entries[page->count - 1] & OFFSET_MASK) >= offset) page->count--;
    if (page->count == page->capacity) {
        uint64_t *entries = realloc(page->entries, (page->capacity + GROWTH) * sizeof *entries);
        if (!entries) return;
        page->entries = entries;
        page->capacity += GROWTH;
    }
    page->entries[page->count++] = (uint64_t)(uintptr_t)pc << PAGE_BITS | offset;
}

bool
yp_jit_map_covers(uintptr_t address)
{
    return address < map.end && address >= map.start;
}

void
yp_jit_map_bounds(uint64_t *start, uint64_t *end)
{
    /* Stubs lie in the far half of each of YJIT's pages. */
    enum { LARGEST_PAGE = 64 << 10 };
    *start = map.start;
    *end = *start ? map.end + LARGEST_PAGE : 0;
}

const VALUE *
yp_jit_map_find(uintptr_t address)
{
    if (!yp_jit_map_covers(address)) return NULL;
    const struct code_page *page = &map.pages[(address - map.start) >> PAGE_BITS];
    uint32_t count = page->count;
    while (count && (page->entries[count - 1] & OFFSET_MASK) > (address & OFFSET_MASK)) count--;
    /* An instruction's code can begin in the page before. */
    if (!count && page > map.pages) count = (--page)->count;
    return count ? (const VALUE *)(uintptr_t)(page->entries[count - 1] >> PAGE_BITS) : NULL;
}
