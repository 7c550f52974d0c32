/* Names for frames and classes, made without running Ruby code or allocating an object. */
#ifndef YP_MRI_VM_NAMES_H
#define YP_MRI_VM_NAMES_H

#include "mri/vm/text.h"

struct yp_frame_name {
    enum yp_frame_kind kind;
    struct yp_text name, owner;
};

void yp_names_init(void);

/* `magic` is a VM_FRAME_MAGIC_ value. A C frame has no `iseq`; `method` can be NULL too. */
void yp_name_frame(struct yp_frame_name *out, VALUE magic, const rb_iseq_t *iseq,
                   const rb_callable_method_entry_t *method);

/* The frame that MRI pushes while it compiles a file. Its iseq has only a path. */
static inline bool
yp_is_compiling(const rb_control_frame_t *cfp)
{
    return !cfp->pc && cfp->iseq && VM_FRAME_TYPE(cfp) == VM_FRAME_MAGIC_DUMMY;
}

static inline bool
yp_is_module(VALUE object)
{
    return RB_TYPE_P(object, T_CLASS) || RB_TYPE_P(object, T_MODULE);
}

/* The class that Ruby code would see the new object as having, or 0 for an internal one. */
static inline VALUE
yp_visible_class(VALUE object)
{
    enum ruby_value_type type = RB_BUILTIN_TYPE(object);
    return type == T_IMEMO || type == T_ICLASS ? 0 : RBASIC_CLASS(object);
}

void yp_name_class_of(struct yp_text *out, VALUE object);

/* These two add to `out`. The first takes a singleton class as it is, and returns false for an
 * ordinary class with no name. The second gives "Foo @a @b (40 B)", with the size of the slot. */
bool yp_name_class(struct yp_text *out, VALUE klass);
void yp_name_shape(struct yp_text *out, VALUE object);

#endif
