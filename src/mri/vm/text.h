/* Builds a name with no allocation and no call into Ruby. What doesn't fit is cut. */
#ifndef YP_MRI_VM_TEXT_H
#define YP_MRI_VM_TEXT_H

#include "mri/mri.h"
#include "recorder/ring/records.h"

struct yp_text {
    size_t size;
    char bytes[1024];
};

static inline void
yp_text_bytes(struct yp_text *text, const char *bytes, size_t size)
{
    size_t room = sizeof text->bytes - text->size;
    if (size > room) size = room;
    memcpy(text->bytes + text->size, bytes, size);
    text->size += size;
}

static inline void
yp_text_cstr(struct yp_text *text, const char *bytes)
{
    yp_text_bytes(text, bytes, strlen(bytes));
}

/* Adds nothing for nil or false, which is what an ID with no name gives. */
static inline void
yp_text_string(struct yp_text *text, VALUE string)
{
    if (RTEST(string)) yp_text_bytes(text, RSTRING_PTR(string), (size_t)RSTRING_LEN(string));
}

static inline void
yp_text_number(struct yp_text *text, long number)
{
    /* By hand, because printf needs more stack than a probe may use. */
    char digits[24], *first = digits + sizeof digits;
    for (long rest = labs(number); rest > 0 || first == digits + sizeof digits; rest /= 10)
        *--first = (char)('0' + rest % 10);
    if (number < 0) *--first = '-';
    yp_text_bytes(text, first, (size_t)(digits + sizeof digits - first));
}

static inline bool
yp_text_equal(const struct yp_text *a, const struct yp_text *b)
{
    return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

static inline void
yp_record_string(struct yp_records *record, VALUE string)
{
    bool some = RB_TYPE_P(string, T_STRING);
    yp_record_str(record, some ? RSTRING_PTR(string) : "", some ? (size_t)RSTRING_LEN(string) : 0);
}

#endif
