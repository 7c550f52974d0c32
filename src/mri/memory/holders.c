#include "mri/memory/holders.h"

#include "constant.h"
#include "id_table.h"
#include "mri/vm/names.h"

/* Of a longer path, only the start and the object itself are given. */
enum { MAX_STEPS = 24 };

struct name_search {
    VALUE value;
    ID name;
};

/* Nil for all but a class or module that the program can name. */
static VALUE
permanent_name(VALUE object)
{
    VALUE name = yp_is_module(object) ? rb_mod_name(object) : Qnil;
    return RTEST(name) && *RSTRING_PTR(name) != '#' ? name : Qnil;
}

static enum rb_id_table_iterator_result
match_entry(ID name, VALUE value, void *argument)
{
    struct name_search *search = argument;
    if (value != search->value) return ID_TABLE_CONTINUE;
    search->name = name;
    return ID_TABLE_STOP;
}

static enum rb_id_table_iterator_result
match_constant(ID name, VALUE entry, void *search)
{
    return match_entry(name, ((const rb_const_entry_t *)entry)->value, search);
}

static int
match_variable(ID name, VALUE value, st_data_t search)
{
    return match_entry(name, value, (void *)search) == ID_TABLE_STOP ? ST_STOP : ST_CONTINUE;
}

static ID
name_in_table(struct rb_id_table *table, rb_id_table_foreach_func_t *match, VALUE value)
{
    struct name_search search = {value, 0};
    if (table) rb_id_table_foreach(table, match, &search);
    return search.name;
}

static ID
variable_of(VALUE object, VALUE value)
{
    struct name_search search = {value, 0};
    /* In another Ractor, asking a class or a shareable object would raise. */
    if (rb_ractor_main_p() || RB_TYPE_P(object, T_OBJECT))
        rb_ivar_foreach(object, match_variable, (st_data_t)&search);
    return search.name;
}

static ID
member_of(VALUE object, VALUE value)
{
    VALUE members = Qnil;
    for (VALUE class = RBASIC_CLASS(object); class && NIL_P(members); class = RCLASS_SUPER(class)) {
        if (RB_TYPE_P(class, T_CLASS)) members = rb_attr_get(class, rb_intern("__members__"));
    }
    for (long i = 0; !NIL_P(members) && i < RARRAY_LEN(members); i++) {
        VALUE member = RARRAY_AREF(members, i);
        if (rb_struct_aref(object, LONG2FIX(i)) == value && RB_STATIC_SYM_P(member))
            return RB_SYM2ID(member);
    }
    return 0;
}

/* False, having added nothing, if there is no such name. */
static bool
add_name(struct yp_text *text, const char *before, ID name, const char *after)
{
    VALUE string = name ? rb_id2str(name) : Qfalse;
    if (!RTEST(string)) return false;
    yp_text_cstr(text, before);
    yp_text_string(text, string);
    yp_text_cstr(text, after);
    return true;
}

static bool
add_local(struct yp_text *text, const char *before, const rb_iseq_t *iseq, const VALUE *ep,
          VALUE value)
{
    if (!iseq) return false;
    const struct rb_iseq_constant_body *body = ISEQ_BODY(iseq);
    const VALUE *locals = ep + 1 - VM_ENV_DATA_SIZE - body->local_table_size;
    for (unsigned i = 0; i < body->local_table_size; i++) {
        if (locals[i] != value || !add_name(text, before, body->local_table[i], " in ")) continue;
        yp_text_string(text, body->location.label);
        return true;
    }
    return false;
}

static bool
add_place_in_fiber(struct yp_text *text, const rb_execution_context_t *ec, VALUE value)
{
    if (add_name(text, "[:", name_in_table(ec->local_storage, match_entry, value), "]"))
        return true;
    if (ec->storage == value) {
        yp_text_cstr(text, " storage");
        return true;
    }
    for (const rb_control_frame_t *cfp = ec->vm_stack ? ec->cfp : NULL;
         cfp && cfp < RUBY_VM_END_CONTROL_FRAME(ec); cfp++) {
        if (add_local(text, " -> local ", yp_frame_iseq(cfp), cfp->ep, value)) return true;
    }
    return false;
}

/* The VM's own objects are named only where that says something about the program. */
static void
name_internal_step(struct yp_text *text, VALUE object, VALUE next)
{
    if (IMEMO_TYPE_P(object, imemo_env)) {
        const rb_env_t *env = (const rb_env_t *)object;
        if (env->ep) add_local(text, "local ", env->iseq, env->ep, next);
    } else if (IMEMO_TYPE_P(object, imemo_ment)) {
        add_name(text, "method ", ((const rb_method_entry_t *)object)->called_id, "");
    }
}

/* An object, and the place in it that holds `next`. That can leave the text empty. */
static void
name_step(struct yp_text *text, VALUE object, VALUE next)
{
    text->size = 0;
    if (!yp_visible_class(object)) {
        name_internal_step(text, object, next);
        return;
    }
    ID constant =
        yp_is_module(object) ? name_in_table(RCLASS_CONST_TBL(object), match_constant, next) : 0;
    if (object == rb_cObject && add_name(text, "", constant, "")) return;

    const rb_execution_context_t *ec = yp_context_of(object);
    yp_text_string(text, permanent_name(object));
    if (!text->size) yp_name_class_of(text, object);
    if (add_name(text, "::", constant, "") || add_name(text, " ", variable_of(object, next), ""))
        return;
    if (ec) add_place_in_fiber(text, ec, next);
    if (RB_TYPE_P(object, T_STRUCT)) add_name(text, " ", member_of(object, next), "");
}

static void
name_root(struct yp_text *text, const struct yp_heap_root *root)
{
    static const char *const kinds[][2] = {
        {"finalizers", "(a finalizer)"},
        {"end_proc", "(at_exit)"},
        {"machine_context", "(the C stack)"},
    };
    if (!root || add_name(text, "", root->global, "")) return;
    const char *name = "(the VM or an extension)";
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        if (strcmp(root->kind, kinds[i][0]) == 0) name = kinds[i][1];
    }
    yp_text_cstr(text, name);
}

/* Whether a path can begin here, however the walk came to it. */
static bool
needs_no_holder(VALUE object)
{
    return RTEST(permanent_name(object)) ||
           (RTEST(rb_obj_is_thread(object)) && rb_thread_ptr(object)->status != THREAD_KILLED);
}

/* Fills `path` from the root on, and returns its length. Objects that lie too deep are pointed at
 * the last one that doesn't, so a long list is climbed only once for all paths through it. */
static size_t
find_path(const struct yp_heap_walk *walk, yp_handle handle, VALUE path[MAX_STEPS + 1])
{
    size_t length = 1;
    for (yp_handle at = handle; (at = *yp_heap_parent(walk, at));) length++;
    if (length > MAX_STEPS + 1) {
        yp_handle last = handle;
        for (size_t i = MAX_STEPS; i < length; i++) last = *yp_heap_parent(walk, last);
        for (yp_handle at = handle; at != last;) {
            yp_handle *parent = yp_heap_parent(walk, at);
            at = *parent;
            *parent = last;
        }
        length = MAX_STEPS + 1;
    }
    for (size_t i = length; i > 0; handle = *yp_heap_parent(walk, handle))
        path[--i] = yp_heap_object(walk, handle);
    return length;
}

static void
add_step(struct yp_text *out, const char *bytes, size_t size)
{
    if (out->size) yp_text_cstr(out, " -> ");
    yp_text_bytes(out, bytes, size);
}

void
yp_name_holder(struct yp_text *out, const struct yp_heap_walk *walk, yp_handle handle)
{
    static struct yp_text step, previous;
    VALUE path[MAX_STEPS + 1] = {0};
    size_t length = find_path(walk, handle, path), first = length > 1 ? length - 2 : 0;
    while (first > 0 && !needs_no_holder(path[first])) first--;
    out->size = previous.size = 0;
    if (!needs_no_holder(path[first])) name_root(out, yp_heap_root(walk, path[first]));

    /* The third of a row of equal steps stands for all the rest. */
    size_t equal = 1;
    for (size_t i = first; i + 1 < length; i++) {
        /* A Ruby can keep an object's variables in an internal object of their own. */
        bool apart = i + 2 < length && RB_TYPE_P(path[i + 1], T_IMEMO) &&
                     yp_holds_variables(path[i + 1]) && !IMEMO_TYPE_P(path[i + 1], imemo_env);
        name_step(&step, path[i], path[i + 1 + apart]);
        if (!step.size) continue;
        bool same = yp_text_equal(&step, &previous);
        equal = same || (i + 1 == MAX_STEPS && equal > 2) ? equal + 1 : 1;
        if (equal < 3) add_step(out, step.bytes, step.size);
        if (equal == 3) add_step(out, "...", strlen("..."));
        previous = step;
    }
    if (length > MAX_STEPS && equal < 3) add_step(out, "...", strlen("..."));
    yp_name_class_of(&step, path[length - 1]);
    add_step(out, step.bytes, step.size);
}
