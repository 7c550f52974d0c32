#include "mri/control/integrations.h"

#include "mri/control/mark_methods.h"
#include "mri/control/queries.h"
#include "mri/vm/internal_code.h"
#include "recorder/os/fork_safe.h"

#define EMBED(name)                                                                                \
    extern const char yp_source_##name[] __attribute__((visibility("hidden")));                    \
    __asm__(".pushsection .rodata\n.globl yp_source_" #name "\n.hidden yp_source_" #name           \
            "\nyp_source_" #name ":\n.incbin \"integrations/" #name ".rb\"\n.byte 0\n.popsection")

EMBED(base);
EMBED(requests);
EMBED(active_support);
EMBED(minitest);
EMBED(rack);
EMBED(rails);
EMBED(rspec);
EMBED(sidekiq);
EMBED(sinatra);

#define SOURCE(name) "<internal:yarv-prof/" #name ">", yp_source_##name

enum { BASE, REQUESTS };

static struct integration {
    const char *name, *source;
    const char *feature; /* how the path of the file that it follows ends */
    struct integration *needs;
    bool started;
} integrations[] = {
    [BASE] = {SOURCE(base), .needs = NULL},
    [REQUESTS] = {SOURCE(requests), .needs = &integrations[BASE]},
    {SOURCE(active_support), "/active_support/notifications.rb", .needs = &integrations[BASE]},
    {SOURCE(minitest), "/minitest/test.rb", .needs = &integrations[BASE]},
    {SOURCE(rack), "/rack/builder.rb", .needs = &integrations[REQUESTS]},
    {SOURCE(rails), "/rails/engine.rb", .needs = &integrations[REQUESTS]},
    {SOURCE(rspec), "/rspec/core/example.rb", .needs = &integrations[BASE]},
    {SOURCE(sidekiq), "/sidekiq/processor.rb", .needs = &integrations[BASE]},
    {SOURCE(sinatra), "/sinatra/base.rb", .needs = &integrations[REQUESTS]},
};

static bool enabled;

static void
define_methods(void)
{
    VALUE module = rb_define_module_under(rb_path2class("YarvProf"), "Integrations");
    rb_define_singleton_method(module, "open_mark", yp_mark_open, 2);
    rb_define_singleton_method(module, "close_mark", yp_mark_close, 2);
    rb_define_singleton_method(module, "add_query", yp_query_add, 6);
}

static VALUE
run(VALUE argument)
{
    struct integration *integration = (struct integration *)argument;
    if (integration->started) return Qnil;
    integration->started = true;
    if (integration->needs)
        run((VALUE)integration->needs);
    else
        define_methods();
    return yp_eval_internal(integration->source, integration->name);
}

static VALUE
report_failure(VALUE argument, VALUE exception)
{
    const struct integration *integration = (const struct integration *)argument;
    struct yp_error error;
    yp_error_set(&error, "cannot follow %s (%s)", integration->feature + 1,
                 rb_obj_classname(exception));
    yp_error_print(&error, "its work will have no marks");
    return Qnil;
}

void
yp_on_required(VALUE path)
{
    if (!enabled || !RB_TYPE_P(path, T_STRING) || !rb_ractor_main_p() || YP_BOX_OF_REQUIRE) return;
    for (size_t i = 0; i < sizeof integrations / sizeof *integrations; i++) {
        struct integration *integration = &integrations[i];
        long size = integration->feature ? (long)strlen(integration->feature) : 0;
        if (size && RSTRING_LEN(path) >= size &&
            memcmp(RSTRING_END(path) - size, integration->feature, (size_t)size) == 0)
            rb_rescue2(run, (VALUE)integration, report_failure, (VALUE)integration,
                       rb_eStandardError, rb_eScriptError, (VALUE)0);
    }
}

void
yp_integrations_enable(void)
{
    if (enabled || !rb_ractor_main_p()) return;
    enabled = true;
    VALUE features = YP_LOADED_FEATURES;
    for (long i = 0; i < RARRAY_LEN(features); i++) yp_on_required(RARRAY_AREF(features, i));
}
