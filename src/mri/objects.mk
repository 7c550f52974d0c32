# Included by MRI's common.mk: builds all of yarv_prof/ into Ruby, unless the switch is 0.

YARV_PROF_DIR = $(srcdir)/yarv_prof
YARV_PROF_ON := $(shell $(CC) $(CPPFLAGS) -include $(srcdir)/vm_opts.h -E -dM -x c /dev/null | \
	grep -c 'OPT_YARV_PROF 1')
YARV_PROF_ALL = $(sort $(wildcard $(YARV_PROF_DIR)/*/*.[ch] $(YARV_PROF_DIR)/*/*/*.[ch]))
YARV_PROF_FILES = $(filter-out $(YARV_PROF_DIR)/unwinder/%,$(YARV_PROF_ALL))
YARV_PROF_SOURCES = $(if $(filter 1,$(YARV_PROF_ON)),$(filter %.c,$(YARV_PROF_FILES)))
YARV_PROF_OBJS = $(YARV_PROF_SOURCES:$(srcdir)/%.c=%.$(OBJEXT))

# Ruby's default goal is the first rule, which must not be one of these.
YARV_PROF_GOAL := $(.DEFAULT_GOAL)

$(YARV_PROF_OBJS): %.$(OBJEXT): $(srcdir)/%.c $(filter %.h,$(YARV_PROF_FILES)) | vm.$(OBJEXT)
	@$(ECHO) compiling $<
	$(Q) $(MAKEDIRS) $(@D)
	$(Q) $(CC) $(CFLAGS) $(XCFLAGS) $(CPPFLAGS) -D_GNU_SOURCE -I$(YARV_PROF_DIR) $(COUTFLAG)$@ -c $<

$(addsuffix .$(OBJEXT),cont eval gc io iseq jit load process ractor ruby thread variable vm yjit): $(YARV_PROF_DIR)/mri/hooks.h
$(addsuffix .$(OBJEXT),class ractor vm vm_trace): $(YARV_PROF_DIR)/mri/jit_hooks.h
jit.$(OBJEXT) yjit.$(OBJEXT): $(YARV_PROF_DIR)/mri/jit_calls.h
iseq.$(OBJEXT) vm.$(OBJEXT): $(wildcard $(YARV_PROF_DIR)/mri/twin*.h)
$(addprefix $(TOP_BUILD_DIR)/,$(ZJIT_LIBS) $(RLIB_DIR)/libzjit.rlib): $(YARV_PROF_DIR)/mri/zjit.rs
yarv_prof/mri/control/integrations.$(OBJEXT): $(wildcard $(YARV_PROF_DIR)/integrations/*.rb)

# The native option's unwinder is a program beside Ruby's own. Without libdw there is none, and the
# option says so. The C++ library is for its demangler alone.
ifeq ($(YARV_PROF_ON) $(shell $(PKG_CONFIG) --exists libdw && echo libdw),1 libdw)
YARV_PROF_UNWINDER = $(wildcard $(addprefix $(YARV_PROF_DIR)/, \
	unwinder/* format/header.* format/bytes.h format/format.h recorder/native/exchange.h \
	recorder/os/clock.h))

yarv-prof-unwinder: $(YARV_PROF_UNWINDER)
	@$(ECHO) linking $@
	$(Q) $(CC) -O2 -D_GNU_SOURCE -I$(YARV_PROF_DIR) -o $@ $(filter %.c,$^) -pthread \
	    $$($(PKG_CONFIG) --cflags --libs libdw) -l:libstdc++.so.6

$(PROGRAM): | yarv-prof-unwinder

post-install-bin:: yarv-prof-unwinder
	$(Q) install -D $< "$(DESTDIR)$(bindir)/$<"
endif

.DEFAULT_GOAL := $(YARV_PROF_GOAL)
