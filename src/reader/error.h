/* For the reader, and for the reporters that are built on it here. */
#ifndef YP_READER_ERROR_H
#define YP_READER_ERROR_H

#include "reader/yarvprof.h"

/* Fills `error` and returns false. */
bool yp_read_error(struct yp_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
