/* Names and paths come from the profiled program, in any encoding. These keep them text. */
#ifndef YP_OUTPUT_TEXT_ESCAPE_H
#define YP_OUTPUT_TEXT_ESCAPE_H

#include "support/memory.h"

#include <stdio.h>

/* Returns valid UTF-8 in which each invalid byte, control character and change of writing
 * direction is spelled as in Ruby: \xE9, \n, \e, \u202E. Fit for a terminal, and the first step
 * for any other format. The caller frees it. */
char *yp_printable(const char *text);

/* Writes what yp_printable returns. */
void yp_put_printable(FILE *out, const char *text);

/* Writes a printable CSV field, quoted if need be, that a spreadsheet won't take for a formula. */
void yp_put_csv(FILE *out, const char *text);

/* Writes a printable JSON string, with its quotes. It is also safe inside an HTML <script>. */
void yp_put_json(FILE *out, const char *text);

/* One word for a POSIX shell: the text, in quotes if it needs them. */
const char *yp_shell_word(struct yp_arena *arena, const char *text);

/* The terminal columns that printable text takes. */
size_t yp_text_width(const char *printable);

/* Cuts printable text, in place, if it is wider than `width`. The cut comes after `head` columns.
 */
void yp_elide(char *printable, size_t width, size_t head);

/* The same for a name, whose end says most: a method's own name, a file and a line. */
void yp_shorten(char *printable, size_t width);

#endif
