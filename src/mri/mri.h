/* MRI's internal headers, and all that differs between its versions. */
#ifndef YP_MRI_MRI_H
#define YP_MRI_MRI_H

#include "vm_core.h"

#include "internal/class.h"
#include "internal/gc.h"
#include "internal/imemo.h"
#include "iseq.h"
#include "ractor_core.h"
#include "rjit.h"
#include "ruby/thread.h"
#include "ruby/version.h"
#include "vm_callinfo.h"
#include "vm_sync.h"
#include "yjit.h"

#include "builtin.h"

#include "format/gc.h"
#include "mri/twins.h"

/* MRI declares these only where it uses them. */
VALUE rb_yjit_code_gc(rb_execution_context_t *ec, VALUE self);
VALUE rb_suppress_tracing(VALUE (*func)(VALUE), VALUE arg);
int rb_insn_unified_local_var_level(VALUE insn);

#define yp_yjit_each_iseq rb_yjit_for_each_iseq

/* How many instructions a program can have; the trace_ ones follow. It needs insns.inc. */
#define YP_OPCODES ((int)BIN(trace_nop))

/* A JIT that is on, and that unlike YJIT cannot be suspended; or NULL. */
static inline const char *
yp_other_jit(void)
{
    return rb_rjit_enabled ? "RJIT" : NULL;
}

static inline const char *
yp_jit_name(void)
{
    return rb_yjit_enabled_p ? "YJIT" : yp_other_jit() ? yp_other_jit() : "";
}

/* Inlined even into a probe, which then keeps its constant arguments. */
#define YP_INLINE static inline __attribute__((always_inline))
#define YP_SLOW_PATH static __attribute__((noinline, cold))

/* A method such as Integer#even?, which the VM calls with no frame once a call site is warm. The
 * few frames that it does get are left out, so that it is always a part of its caller. */
YP_INLINE bool
yp_is_leaf_builtin(const rb_iseq_t *iseq)
{
#if RUBY_API_VERSION_MINOR >= 4
    return iseq && ISEQ_BODY(iseq)->builtin_attrs & BUILTIN_ATTR_SINGLE_NOARG_LEAF;
#else
    return iseq && ISEQ_BODY(iseq)->builtin_attrs & BUILTIN_ATTR_SINGLE_NOARG_INLINE;
#endif
}

YP_INLINE const rb_iseq_t *
yp_frame_iseq(const rb_control_frame_t *cfp)
{
    bool c = cfp->ep[VM_ENV_DATA_INDEX_FLAGS] & VM_FRAME_FLAG_CFRAME;
    return c || VM_FRAME_TYPE(cfp) == VM_FRAME_MAGIC_DUMMY ? NULL : cfp->iseq;
}

static inline const rb_shape_t *
yp_shape(shape_id_t id)
{
    return rb_shape_get_shape_by_id(id);
}

/* Whether its class has had so many shapes that it keeps its instance variables in a hash table. */
static inline bool
yp_is_too_complex(VALUE object)
{
    return RBASIC_SHAPE_ID(object) == OBJ_TOO_COMPLEX_SHAPE_ID;
}

/* A number below 32 for the size of slot that an object of `size` bytes gets. Slots are five words,
 * doubled until that fits: working this out is quicker than asking the object's page. */
YP_INLINE uint32_t
yp_slot_class(size_t size)
{
    uint32_t slots = size ? (uint32_t)(size - 1) / (5 * sizeof(VALUE)) : 0;
    return (uint32_t)__builtin_clz(2 * slots + 1);
}

/* Pages of objects are this large, and aligned to that. */
enum { YP_PAGE_BITS = 16 };

/* Whether one of the VM's own objects holds the program's variables. */
static inline bool
yp_holds_variables(VALUE imemo)
{
#if RUBY_API_VERSION_MAJOR >= 4
    if (imemo_type(imemo) == imemo_fields) return true;
#endif
    return imemo_type(imemo) == imemo_env;
}

/* The column for the roots that MRI's collector calls `kind`, or NULL once it has marked all. */
static inline uint64_t *
yp_roots_column(struct yp_gc *row, const char *kind)
{
    if (strcmp(kind, "finish") == 0) return NULL;
    if (strcmp(kind, "vm") == 0) return &row->roots_vm_ns;
    if (strcmp(kind, "machine_context") == 0) return &row->roots_machine_ns;
    if (strncmp(kind, "global_", strlen("global_")) == 0) return &row->roots_globals_ns;
    return strcmp(kind, "YJIT") == 0 ? &row->roots_jit_ns : &row->roots_other_ns;
}

#endif
