/* The ids of the texts that tell one instruction's tallies apart, such as a receiver's class. Each
 * function here keeps errno, and returns 0 once the recording has no more ids. */
#ifndef YP_MRI_SESSION_DETAILS_H
#define YP_MRI_SESSION_DETAILS_H

#include "mri/session/stream.h"
#include "mri/vm/text.h"

/* `salt` parts things that read the same. This takes the VM lock, so keep what it returns. */
uint32_t yp_detail_id(struct yp_session *session, const struct yp_text *text, uint64_t salt);

/* Where the stream remembers a key's id, if it still does. */
YP_INLINE struct yp_known_detail *
yp_known_detail(struct yp_known_detail *known, uint64_t key)
{
    return &known[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - YP_KNOWN_DETAIL_BITS)];
}

uint32_t yp_class_detail_slowly(struct yp_stream *stream, VALUE klass);
uint32_t yp_shape_detail_slowly(struct yp_stream *stream, VALUE object, uint64_t key);

YP_INLINE uint32_t
yp_class_detail(struct yp_stream *stream, VALUE klass)
{
    const struct yp_known_detail *known = yp_known_detail(stream->known_classes, klass);
    if (LIKELY(known->key == klass && known->markings == yp_markings)) return known->id;
    return yp_class_detail_slowly(stream, klass);
}

/* The object's class and its instance variables. MRI never frees a shape. */
YP_INLINE uint32_t
yp_shape_detail(struct yp_stream *stream, VALUE object)
{
    uint64_t key =
        (uint64_t)yp_class_detail(stream, RBASIC_CLASS(object)) << 32 | RBASIC_SHAPE_ID(object);
    const struct yp_known_detail *known = yp_known_detail(stream->known_shapes, key);
    return LIKELY(known->key == key) ? known->id : yp_shape_detail_slowly(stream, object, key);
}

#endif
