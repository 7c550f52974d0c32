ACLOCAL_AMFLAGS = -I build-aux/m4

AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir)/src -I$(top_builddir)/src \
	-DYP_DATA_DIR='"$(pkgdatadir)"' $(ZSTD_CFLAGS) $(OUTPUT_CFLAGS) $(CHECK_CFLAGS)
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wstrict-prototypes -Wmissing-prototypes $(WERROR)

# The installed library: the format and the reader.
lib_LTLIBRARIES = libyarvprof.la
libyarvprof_la_SOURCES =
libyarvprof_la_LIBADD = $(ZSTD_LIBS) -lm
libyarvprof_la_LDFLAGS = -version-info 1:0:1 -no-undefined

# Analysis and output, shared by the tool and the unit tests.
noinst_LTLIBRARIES = libreport.la
libreport_la_SOURCES =
libreport_la_LIBADD = $(OUTPUT_LIBS) -ldl -lm

# Our own libraries are linked statically, so that a program runs from the build tree with no
# wrapper script. A --service reporter finds the library's functions in the tool itself.
bin_PROGRAMS = yarv-prof
yarv_prof_SOURCES = src/cli/main.c
yarv_prof_LDADD = librecorder.la libreport.la libyarvprof.la
yarv_prof_LDFLAGS = -static -export-dynamic

# Unit tests: a fragment gives only the program's name and its sources.
check_PROGRAMS =
TESTS =
LDADD = libreport.la libyarvprof.la $(CHECK_LIBS)
AM_LDFLAGS = -static

# Installed under $(pkgdatadir) with the paths that they have here.
nobase_dist_pkgdata_DATA =

BUILT_SOURCES =
CLEANFILES = bin/yarv-prof uninstalled-data
EXTRA_DIST =

all-local: bin/yarv-prof uninstalled-data

bin/yarv-prof: | yarv-prof$(EXEEXT)
	$(AM_V_GEN)$(MKDIR_P) bin && $(LN_S) -f ../yarv-prof$(EXEEXT) $@

# Stands in for $(pkgdatadir) until the tool is installed: see src/cli/base/files.c.
uninstalled-data:
	$(AM_V_GEN)$(LN_S) -fn $(top_srcdir) $@

include mk/support.am
include mk/format.am
include mk/recorder.am
include mk/reader.am
include mk/analysis.am
include mk/safety.am
include mk/views.am
include mk/gc.am
include mk/export.am
include mk/cli_base.am
include mk/cli_commands.am
include mk/cli_reading.am
include mk/cli_recording.am
include mk/output_export.am
include mk/output_graphs.am
include mk/output_overview.am
include mk/output_page.am
include mk/output_summaries.am
include mk/output_tables.am
include mk/output_text.am
include mk/output_views.am
include mk/bench.am
include mk/install.am
include mk/lint.am
