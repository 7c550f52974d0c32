/* What the tests of native frames need of C. With PLUGIN set to a name, it is instead a library
 * whose `run` works in a function of that name. */
#define _GNU_SOURCE
#define KEEP __attribute__((noinline, noclone))
/* After a call, so that it is no jump. */
#define STAY() __asm__ volatile("")

#ifdef PLUGIN

static KEEP void
PLUGIN(long rounds)
{
    for (volatile long i = 0; i < rounds; i++) continue;
}

void
run(long rounds)
{
    PLUGIN(rounds);
    STAY();
}

#else

#include <ruby.h>
#include <ruby/thread.h>

#include <dlfcn.h>
#include <link.h>
#include <ucontext.h>

enum { ROUNDS = 200000 };

static KEEP void
inner(long rounds)
{
    for (volatile long i = 0; i < rounds; i++) continue;
}

static KEEP void
middle(void)
{
    inner(ROUNDS);
    STAY();
}

static VALUE
outer(VALUE self)
{
    middle();
    return self;
}

static void *
unlocked(void *rounds)
{
    inner((long)rounds);
    return NULL;
}

static VALUE
without_gvl(VALUE self, VALUE rounds)
{
    rb_thread_call_without_gvl(unlocked, (void *)NUM2LONG(rounds), NULL, NULL);
    return self;
}

static KEEP void
descend(int levels)
{
    levels ? descend(levels - 1) : inner(ROUNDS);
    STAY();
}

static VALUE
deep(VALUE self)
{
    descend(5000);
    return self;
}

static VALUE
on_own_stack(VALUE self)
{
    ucontext_t caller, callee;
    getcontext(&callee);
    callee.uc_stack = (stack_t){.ss_sp = malloc(1 << 16), .ss_size = 1 << 16};
    callee.uc_link = &caller;
    makecontext(&callee, middle, 0);
    swapcontext(&caller, &callee);
    free(callee.uc_stack.ss_sp);
    return self;
}

/* Loads the library, runs it, and unloads it unless `keep`. */
static VALUE
plugin(VALUE self, VALUE path, VALUE rounds, VALUE keep)
{
    void *library = dlopen(StringValueCStr(path), RTLD_NOW);
    if (!library) rb_raise(rb_eLoadError, "%s", dlerror());
    ((void (*)(long))dlsym(library, "run"))(NUM2LONG(rounds));
    if (!RTEST(keep)) dlclose(library);
    return self;
}

static int
visit(struct dl_phdr_info *library, size_t size, void *unused)
{
    for (int i = 1; i < 50; i++) {
        void *volatile block = malloc(i * 1000);
        free(block);
    }
    return 0;
}

/* Within the loader's lock and the allocator's. */
static VALUE
in_locks(VALUE self)
{
    dl_iterate_phdr(visit, NULL);
    return self;
}

void
Init_native(void)
{
    rb_ext_ractor_safe(true);
    rb_define_global_function("outer", outer, 0);
    rb_define_global_function("without_gvl", without_gvl, 1);
    rb_define_global_function("deep", deep, 0);
    rb_define_global_function("on_own_stack", on_own_stack, 0);
    rb_define_global_function("plugin", plugin, 3);
    rb_define_global_function("in_locks", in_locks, 0);
}

#endif
