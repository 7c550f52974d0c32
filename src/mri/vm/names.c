#include "mri/vm/names.h"

static ID refined_class_id, defined_at_id;

void
yp_names_init(void)
{
    refined_class_id = rb_intern("__refined_class__");
    defined_at_id = rb_intern("__defined_at__");
}

static bool
is_singleton(VALUE module)
{
    return RB_TYPE_P(module, T_CLASS) && RB_FL_TEST_RAW(module, RUBY_FL_SINGLETON);
}

/* An address would differ from run to run, so what has no name is told apart by where `code` is. */
static void
add_anonymous(struct yp_text *text, const char *kind, const rb_iseq_t *code)
{
    yp_text_cstr(text, kind);
    if (code) {
        VALUE path = rb_iseq_path(code);
        const char *start = RSTRING_PTR(path), *end = RSTRING_END(path);
        const char *slash = memrchr(start, '/', (size_t)(end - start));
        if (slash) start = slash + 1;
        yp_text_bytes(text, start, (size_t)(end - start));
        yp_text_cstr(text, ":");
        yp_text_number(text, ISEQ_BODY(code)->location.first_lineno);
    } else {
        yp_text_cstr(text, "anonymous");
    }
    yp_text_cstr(text, ">");
}

static void
add_plain_module(struct yp_text *text, VALUE module, const rb_iseq_t *code)
{
    VALUE name = yp_is_module(module) ? rb_mod_name(module) : Qnil;
    if (NIL_P(name)) {
        add_anonymous(text, RB_TYPE_P(module, T_MODULE) ? "#<Module:" : "#<Class:", code);
        return;
    }
    /* A constant within an anonymous module is called #<Module:0x...>::Name. */
    const char *start = RSTRING_PTR(name), *end = RSTRING_END(name);
    const char *close = *start == '#' ? memchr(start, '>', (size_t)(end - start)) : NULL;
    if (close) {
        add_anonymous(text, "#<Module:", code);
        start = close + 1;
    }
    yp_text_bytes(text, start, (size_t)(end - start));
}

/* Each box can have a class or a method of the same name. */
static void
add_box(struct yp_text *text, long number)
{
    if (!number) return;
    yp_text_cstr(text, "#<Box:");
    yp_text_number(text, number);
    yp_text_cstr(text, ">::");
}

static void
add_class(struct yp_text *text, VALUE klass)
{
    if (yp_is_module(klass)) add_box(text, YP_BOX_OF_MODULE(klass));
    add_plain_module(text, klass, NULL);
}

/* Returns what joins the owner to a method's name. */
static const char *
add_owner(struct yp_text *text, VALUE owner, const rb_iseq_t *code)
{
    if (RB_TYPE_P(owner, T_MODULE) && RB_FL_TEST_RAW(owner, RMODULE_IS_REFINEMENT)) {
        yp_text_cstr(text, "#<refinement:");
        add_plain_module(text, rb_attr_get(owner, refined_class_id), code);
        yp_text_cstr(text, "@");
        add_plain_module(text, rb_attr_get(owner, defined_at_id), code);
        yp_text_cstr(text, ">");
        return "#";
    }
    if (!is_singleton(owner)) {
        add_plain_module(text, owner, code);
        return "#";
    }
    VALUE object = RCLASS_ATTACHED_OBJECT(owner);
    if (object == rb_vm_top_self()) {
        yp_text_cstr(text, "main");
    } else if (object == rb_mRubyVMFrozenCore) {
        yp_text_cstr(text, "RubyVM::FrozenCore");
    } else if (is_singleton(object)) {
        yp_text_cstr(text, "#<Class:");
        add_plain_module(text, RCLASS_ATTACHED_OBJECT(object), code);
        yp_text_cstr(text, ">");
    } else if (yp_is_module(object)) {
        add_plain_module(text, object, code);
    } else {
        yp_text_cstr(text, "#<");
        add_plain_module(text, rb_class_real(owner), code);
        yp_text_cstr(text, ">");
    }
    return ".";
}

/* An alias goes by its original name, which may be that of a superclass's method. */
static VALUE
original_owner(const rb_callable_method_entry_t *method)
{
    VALUE home = method->defined_class;
    if (method->called_id == method->def->original_id || !home) return method->owner;
    return RB_TYPE_P(home, T_ICLASS) ? RBASIC_CLASS(home) : home;
}

static void
add_method(struct yp_frame_name *out, const rb_callable_method_entry_t *method,
           const rb_iseq_t *code)
{
    add_box(&out->owner, YP_BOX_OF_METHOD(method));
    const char *joint = add_owner(&out->owner, original_owner(method), code);
    yp_text_bytes(&out->name, out->owner.bytes, out->owner.size);
    yp_text_cstr(&out->name, joint);
    yp_text_string(&out->name, rb_id2str(method->def->original_id));
}

/* The block that define_method made into this method. */
static const rb_iseq_t *
defining_block(const rb_callable_method_entry_t *method)
{
    if (!method || method->def->type != VM_METHOD_TYPE_BMETHOD) return NULL;
    return rb_proc_get_iseq(method->def->body.bmethod.proc, NULL);
}

/* A cache of bytecode, such as bootsnap's, compiles a required file by hand, which labels it
 * <compiled> or <main>. The program's own <main> is of another type. */
static bool
is_top_of_file(const rb_iseq_t *iseq)
{
    VALUE path = rb_iseq_realpath(iseq);
    return ISEQ_BODY(iseq)->type == ISEQ_TYPE_TOP && RTEST(path) && RSTRING_LEN(path) > 0 &&
           RSTRING_PTR(path)[0] == '/';
}

static void
name_ruby_frame(struct yp_frame_name *out, const rb_iseq_t *iseq,
                const rb_callable_method_entry_t *method)
{
    const rb_iseq_t *home = iseq, *defined = defining_block(method);
    long blocks = 0;
    for (; home != defined && home != ISEQ_BODY(home)->local_iseq && ISEQ_BODY(home)->parent_iseq;
         home = ISEQ_BODY(home)->parent_iseq) {
        enum rb_iseq_type type = ISEQ_BODY(home)->type;
        if (type == ISEQ_TYPE_MAIN) break;
        blocks += type == ISEQ_TYPE_BLOCK || (type == ISEQ_TYPE_PLAIN && !blocks);
    }
    bool in_method = method && (home == defined || ISEQ_BODY(home)->type == ISEQ_TYPE_METHOD);

    enum rb_iseq_type type = ISEQ_BODY(iseq)->type;
    if (type == ISEQ_TYPE_RESCUE || type == ISEQ_TYPE_ENSURE)
        out->kind = YP_FRAME_CLAUSE;
    else if (type == ISEQ_TYPE_EVAL)
        out->kind = YP_FRAME_EVAL;
    else
        out->kind = blocks ? YP_FRAME_BLOCK : in_method ? YP_FRAME_METHOD : YP_FRAME_BODY;

    if (out->kind == YP_FRAME_EVAL) yp_text_cstr(&out->name, "eval in ");
    if (blocks == 1) yp_text_cstr(&out->name, "block in ");
    if (blocks > 1) {
        yp_text_cstr(&out->name, "block (");
        yp_text_number(&out->name, blocks);
        yp_text_cstr(&out->name, " levels) in ");
    }
    if (in_method)
        add_method(out, method, home);
    else if (is_top_of_file(home))
        yp_text_cstr(&out->name, "<top (required)>");
    else
        yp_text_string(&out->name, ISEQ_BODY(home)->location.label);
}

void
yp_name_frame(struct yp_frame_name *out, VALUE magic, const rb_iseq_t *iseq,
              const rb_callable_method_entry_t *method)
{
    out->name.size = out->owner.size = 0;
    if (iseq) {
        name_ruby_frame(out, iseq, method);
        return;
    }
    out->kind = magic == VM_FRAME_MAGIC_CFUNC ? YP_FRAME_C_FUNCTION : YP_FRAME_C_BLOCK;
    if (out->kind == YP_FRAME_C_BLOCK) yp_text_cstr(&out->name, "block in ");
    if (method)
        add_method(out, method, NULL);
    else
        yp_text_cstr(&out->name, "<cfunc>");
}

void
yp_name_class_of(struct yp_text *out, VALUE object)
{
    VALUE visible = yp_visible_class(object);
    out->size = 0;
    if (visible) {
        add_class(out, rb_class_real(visible));
        return;
    }
    const char *type = RB_TYPE_P(object, T_IMEMO) ? rb_imemo_name(imemo_type(object))
                                                  : rb_type_str(RB_BUILTIN_TYPE(object));
    yp_text_cstr(out, "(internal ");
    yp_text_cstr(out, type ? type : "object");
    yp_text_cstr(out, ")");
}

bool
yp_name_class(struct yp_text *out, VALUE klass)
{
    /* `super` can look from a module. */
    if (RB_TYPE_P(klass, T_ICLASS)) klass = RBASIC_CLASS(klass);
    if (!is_singleton(klass)) {
        add_class(out, klass);
        return yp_is_module(klass) && !NIL_P(rb_mod_name(klass));
    }
    yp_text_cstr(out, "#<Class:");
    add_owner(out, klass, NULL);
    yp_text_cstr(out, ">");
    return true;
}

void
yp_name_shape(struct yp_text *out, VALUE object)
{
    yp_name_class(out, RBASIC_CLASS(object));
    if (yp_is_too_complex(object)) {
        yp_text_cstr(out, YP_TOO_COMPLEX);
        return;
    }
    /* Shapes of one class differ at their ends. */
    enum { MOST_NAMES = 32 };
    ID names[MOST_NAMES];
    size_t count = 0;
    const rb_shape_t *shape = yp_shape(RBASIC_SHAPE_ID(object));
    for (; shape->parent_id != INVALID_SHAPE_ID && count < MOST_NAMES;
         shape = yp_shape(shape->parent_id)) {
        if (shape->type == SHAPE_IVAR) names[count++] = shape->edge_name;
    }
    if (shape->type == SHAPE_IVAR) yp_text_cstr(out, " ...");
    while (count > 0) {
        VALUE name = rb_id2str(names[--count]);
        if (RTEST(name)) yp_text_cstr(out, " ");
        yp_text_string(out, name);
    }
    yp_text_cstr(out, RB_OBJ_FROZEN_RAW(object) ? " (frozen, " : " (");
    yp_text_number(out, (long)rb_gc_obj_slot_size(object));
    yp_text_cstr(out, " B)");
}
