# Included by MRI's common.mk: builds all of yarv_prof/ into Ruby, unless the switch is 0.

YARV_PROF_DIR = $(srcdir)/yarv_prof
YARV_PROF_ON := $(shell $(CC) $(CPPFLAGS) -include $(srcdir)/vm_opts.h -E -dM -x c /dev/null | \
	grep -c 'OPT_YARV_PROF 1')
YARV_PROF_FILES = $(sort $(wildcard $(YARV_PROF_DIR)/*/*.[ch] $(YARV_PROF_DIR)/*/*/*.[ch]))
YARV_PROF_SOURCES = $(if $(filter 1,$(YARV_PROF_ON)),$(filter %.c,$(YARV_PROF_FILES)))
YARV_PROF_OBJS = $(YARV_PROF_SOURCES:$(srcdir)/%.c=%.$(OBJEXT))

# Ruby's default goal is the first rule, which must not be one of these.
YARV_PROF_GOAL := $(.DEFAULT_GOAL)

$(YARV_PROF_OBJS): %.$(OBJEXT): $(srcdir)/%.c $(filter %.h,$(YARV_PROF_FILES)) | vm.$(OBJEXT)
	@$(ECHO) compiling $<
	$(Q) $(MAKEDIRS) $(@D)
	$(Q) $(CC) $(CFLAGS) $(XCFLAGS) $(CPPFLAGS) -D_GNU_SOURCE -I$(YARV_PROF_DIR) $(COUTFLAG)$@ -c $<

$(addsuffix .$(OBJEXT),cont eval gc io iseq load process ractor ruby thread vm yjit): $(YARV_PROF_DIR)/mri/hooks.h
$(addsuffix .$(OBJEXT),class ractor vm vm_trace): $(YARV_PROF_DIR)/mri/jit_hooks.h
iseq.$(OBJEXT) vm.$(OBJEXT): $(wildcard $(YARV_PROF_DIR)/mri/twin*.h)
yarv_prof/mri/control/integrations.$(OBJEXT): $(wildcard $(YARV_PROF_DIR)/integrations/*.rb)

.DEFAULT_GOAL := $(YARV_PROF_GOAL)
