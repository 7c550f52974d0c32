/* MRI's internal headers, and all that differs between its versions. */
#ifndef YP_MRI_MRI_H
#define YP_MRI_MRI_H

#include "vm_core.h"

#include "internal/array.h"
#include "internal/class.h"
#include "internal/gc.h"
#include "internal/imemo.h"
#include "internal/string.h"
#include "iseq.h"
#include "ractor_core.h"
#include "ruby/thread.h"
#include "ruby/version.h"
#include "vm_callinfo.h"
#include "vm_sync.h"
#include "yjit.h"

#include "builtin.h"

#if RUBY_API_VERSION_MAJOR >= 4
#include "internal/box.h"
#include "zjit.h"
#define rb_rjit_enabled false
#define yp_yjit_each_iseq rb_jit_for_each_iseq
#else
#include "rjit.h"
#define rb_zjit_enabled_p false
#define rb_zjit_tracing_invalidate_all() ((void)0)
#define yp_yjit_each_iseq rb_yjit_for_each_iseq
#endif

#include "format/gc.h"
#include "mri/twins.h"

/* MRI declares these only where it uses them. */
VALUE rb_yjit_code_gc(rb_execution_context_t *ec, VALUE self);
VALUE rb_suppress_tracing(VALUE (*func)(VALUE), VALUE arg);
int rb_insn_unified_local_var_level(VALUE insn);

/* A JIT that is on, and that unlike YJIT and ZJIT cannot be suspended; or NULL. */
static inline const char *
yp_other_jit(void)
{
    return rb_rjit_enabled ? "RJIT" : NULL;
}

static inline const char *
yp_jit_name(void)
{
    if (rb_yjit_enabled_p) return "YJIT";
    if (rb_zjit_enabled_p) return "ZJIT";
    return yp_other_jit() ? yp_other_jit() : "";
}

#define YP_COMPILER_NAME (rb_zjit_enabled_p ? YP_ZJIT_COMPILER : YP_YJIT_COMPILER)

/* Whether compiled code can be running this frame. Only YJIT marks the frames that it runs. */
static inline bool
yp_may_be_compiled(const rb_control_frame_t *cfp)
{
    return cfp->iseq && (cfp->jit_return || rb_zjit_enabled_p);
}

/* A Ruby::Box that the program made has a number. The box that it began in has 0. */
#if RUBY_API_VERSION_MAJOR >= 4
#define YP_BOX_NUMBER(box) (BOX_OPTIONAL_P(box) ? (box)->box_id : 0)
#define YP_FIRST_BOX (rb_main_box() ? rb_main_box() : rb_root_box())
#define YP_LOADED_FEATURES (YP_FIRST_BOX->loaded_features)
#define YP_EVAL_ISEQ(iseq) rb_iseq_eval(iseq, YP_FIRST_BOX)
#else
#define YP_BOX_NUMBER(box) 0
#define YP_LOADED_FEATURES (GET_VM()->loaded_features)
#define YP_EVAL_ISEQ(iseq) rb_iseq_eval(iseq)
#endif
#define YP_BOX_OF_MODULE(module) YP_BOX_NUMBER(RCLASS_PRIME_BOX(module))
#define YP_BOX_OF_METHOD(method) YP_BOX_NUMBER((method)->def->box)
#define YP_BOX_OF_REQUIRE YP_BOX_NUMBER(rb_loading_box())

/* Inlined even into a probe, which then keeps its constant arguments. */
#define YP_INLINE static inline __attribute__((always_inline))
#define YP_SLOW_PATH static __attribute__((noinline, cold))

/* A method such as Integer#even?, which the VM calls with no frame once a call site is warm. The
 * few frames that it does get are left out, so that it is always a part of its caller. */
YP_INLINE bool
yp_is_leaf_builtin(const rb_iseq_t *iseq)
{
#if RUBY_API_VERSION_CODE >= 30400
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
#if RUBY_API_VERSION_MAJOR >= 4
    return RSHAPE(id);
#else
    return rb_shape_get_shape_by_id(id);
#endif
}

/* Whether its class has had so many shapes that it keeps its instance variables in a hash table. */
static inline bool
yp_is_too_complex(VALUE object)
{
#if RUBY_API_VERSION_MAJOR >= 4
    return rb_shape_obj_too_complex_p(object);
#else
    return RBASIC_SHAPE_ID(object) == OBJ_TOO_COMPLEX_SHAPE_ID;
#endif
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

/* For the commonest objects: all that they refer to but their class, as the collector would find
 * it. Returns how many values that is, or -1 for any other object. */
YP_INLINE long
yp_plain_references(VALUE object, const VALUE **values)
{
    enum ruby_value_type type = RB_BUILTIN_TYPE(object);
#if RUBY_API_VERSION_MAJOR >= 4
    if (type == T_OBJECT && !yp_is_too_complex(object))
        return *values = ROBJECT_FIELDS(object), ROBJECT_FIELDS_COUNT(object);
    if (rb_obj_gen_fields_p(object)) return -1;
#else
    if (RB_FL_TEST_RAW(object, RUBY_FL_EXIVAR)) return -1;
    if (type == T_OBJECT && !yp_is_too_complex(object))
        return *values = ROBJECT_IVPTR(object), ROBJECT_IV_COUNT(object);
#endif
    if (type == T_ARRAY && !ARY_SHARED_P(object))
        return *values = RARRAY_CONST_PTR(object), RARRAY_LEN(object);
    return type == T_STRING && !STR_SHARED_P(object) ? 0 : -1;
}

/* The column for the roots that MRI's collector calls `kind`, or NULL once it has marked all. */
static inline uint64_t *
yp_roots_column(struct yp_gc *row, const char *kind)
{
    if (strcmp(kind, "finish") == 0) return NULL;
    if (strcmp(kind, "vm") == 0) return &row->roots_vm_ns;
    if (strcmp(kind, "machine_context") == 0) return &row->roots_machine_ns;
    if (strncmp(kind, "global_", strlen("global_")) == 0) return &row->roots_globals_ns;
    return strstr(kind, "JIT") ? &row->roots_jit_ns : &row->roots_other_ns;
}

#endif
