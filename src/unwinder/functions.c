#include "unwinder/functions.h"

#include <dwarf.h>
#include <string.h>

#include "unwinder/need.h"

/* How every linker writes .eh_frame_hdr. Both addresses in a row count from its start. */
struct unwind_index {
    uint8_t version, encodings[3];
    int32_t tables;
    uint32_t count;
    struct {
        int32_t function, table;
    } rows[];
};

/* NULL if there is none. Sets `address` to where it is in the program. */
static const struct unwind_index *
find_unwind_index(Dwfl_Module *module, uint64_t *address)
{
    static const uint8_t usual[] = {DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                    DW_EH_PE_datarel | DW_EH_PE_sdata4};
    GElf_Addr bias = 0;
    GElf_Phdr segment;
    Elf *elf = dwfl_module_getelf(module, &bias);
    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type != PT_GNU_EH_FRAME) continue;
        const Elf_Data *data =
            elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_WORD);
        const struct unwind_index *index = data ? data->d_buf : NULL;
        if (!index || data->d_size < sizeof *index ||
            memcmp(index->encodings, usual, sizeof usual) != 0 ||
            index->count > (data->d_size - sizeof *index) / sizeof *index->rows)
            return NULL;
        *address = segment.p_vaddr + bias;
        return index;
    }
    return NULL;
}

static void
add_symbols(struct yp_functions *functions, Dwfl_Module *module, int count)
{
    for (int i = 0; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start = 0;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &start, NULL, NULL, NULL);
        if (name && *name && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size &&
            symbol.st_shndx != SHN_UNDEF)
            functions->all[functions->count++] =
                (struct yp_native_function){{start, start + symbol.st_size}, .symbol = name};
    }
}

/* Of several names for one function, the plainest comes first: malloc, not __libc_malloc. */
static int
by_address(const void *a, const void *b)
{
    const struct yp_native_function *left = a, *right = b;
    if (left->code.start != right->code.start) return left->code.start < right->code.start ? -1 : 1;
    if (!left->symbol || !right->symbol) return !left->symbol - !right->symbol;
    int underscores = (int)strspn(left->symbol, "_") - (int)strspn(right->symbol, "_");
    int length = (int)strcspn(left->symbol, "@") - (int)strcspn(right->symbol, "@");
    return underscores ? underscores : length ? length : strcmp(left->symbol, right->symbol);
}

/* One with no symbol has no known end: it lasts until the next. */
static void
drop_overlaps(struct yp_functions *functions)
{
    size_t kept = 0;
    for (const struct yp_native_function *at = functions->all;
         at < functions->all + functions->count; at++) {
        const struct yp_native_function *last = kept ? &functions->all[kept - 1] : NULL;
        if (!last || !last->symbol || at->code.start >= last->code.end)
            functions->all[kept++] = *at;
    }
    functions->count = kept;
}

/* By how names begin, since a compiler adds to them. */
static enum yp_edge
edge_named(const char *symbol)
{
    static const char *const edges[] = {"rb_vm_exec",          "vm_call_cfunc",  "vm_call0_body",
                                        "vm_yield_with_cfunc", "rb_fiber_start", "ruby_options",
                                        "thread_start_func_",  "ruby_run_node"};
    if (strncmp(symbol, "vm_exec_core", strlen("vm_exec_core")) == 0) return YP_THE_LOOP;
    for (size_t i = 0; i < sizeof edges / sizeof *edges; i++) {
        if (strncmp(symbol, edges[i], strlen(edges[i])) == 0) return YP_EDGE;
    }
    return YP_NO_EDGE;
}

/* The loop is found by its address too, for a Ruby that has been stripped. */
static void
find_edges(struct yp_functions *functions, uint64_t vm_loop)
{
    for (struct yp_native_function *at = functions->all; at < functions->all + functions->count;
         at++) {
        if (at->symbol) at->edge = edge_named(at->symbol);
    }
    struct yp_native_function *loop = yp_function_at(functions, vm_loop);
    if (loop) loop->edge = YP_THE_LOOP;
}

struct yp_functions
yp_functions_read(Dwfl_Module *module, uint64_t vm_loop)
{
    struct yp_address_range library = {0, 0};
    dwfl_module_info(module, NULL, &library.start, &library.end, NULL, NULL, NULL, NULL);
    uint64_t index_address = 0;
    const struct unwind_index *index = find_unwind_index(module, &index_address);
    size_t rows = index ? index->count : 0;
    int symbols = dwfl_module_getsymtab(module);

    struct yp_functions functions = {
        .all = yp_need(calloc(1 + rows + (symbols > 0 ? symbols : 0), sizeof *functions.all))};
    add_symbols(&functions, module, symbols);
    for (size_t i = 0; i < rows; i++)
        functions.all[functions.count++].code =
            (struct yp_address_range){index_address + index->rows[i].function, library.end};
    qsort(functions.all, functions.count, sizeof *functions.all, by_address);
    drop_overlaps(&functions);
    if (yp_range_holds(library, vm_loop)) find_edges(&functions, vm_loop);
    return functions;
}

struct yp_native_function *
yp_function_at(const struct yp_functions *functions, uint64_t address)
{
    size_t low = 0, high = functions->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (functions->all[middle].code.start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address < functions->all[low - 1].code.end ? &functions->all[low - 1] : NULL;
}
