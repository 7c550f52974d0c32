AC_PREREQ([2.69])
AC_INIT([yarv-prof], [1.0.0])
AC_CONFIG_SRCDIR([src/format/format.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux/m4])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_LN_S
AM_PROG_AR
LT_INIT

PKG_INSTALLDIR
PKG_CHECK_MODULES([ZSTD], [libzstd])
PKG_CHECK_MODULES([OUTPUT], [jansson zlib libprotobuf-c])
PKG_CHECK_MODULES([CHECK], [check], [],
    [AC_MSG_WARN([the Check library is missing: make works, make check will not])])

AC_ARG_ENABLE([werror],
    [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AC_CONFIG_FILES([Makefile yarvprof.pc:share/yarvprof.pc.in])
AC_OUTPUT
