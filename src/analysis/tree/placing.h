/* Where each frame's figures go. A frame's `user` is its struct yp_place. */
#ifndef YP_ANALYSIS_TREE_PLACING_H
#define YP_ANALYSIS_TREE_PLACING_H

#include "analysis/tree/builder.h"

/* A reporter's `context` and `enter`; and the same for a tree that is split by marks. */
void yp_place_fiber(const struct yp_cursor *cursor);
void yp_place_top(const struct yp_cursor *cursor, bool called);
void yp_place_fiber_in_marks(const struct yp_cursor *cursor);
void yp_place_top_in_marks(const struct yp_cursor *cursor, bool called);

void yp_place_under_marks(const struct yp_cursor *cursor, struct yp_frame *top);

/* For a recording with no stacks. */
struct yp_branch *yp_place_method(struct yp_builder *builder, const struct yp_method *method);

struct yp_destination yp_place_of_top(const struct yp_cursor *cursor);
/* The same for a stack that no event has entered. */
struct yp_destination yp_builder_place_stack(const struct yp_cursor *cursor);

/* In a tree that is split by marks, this comes before the frames up to `top` are used. */
static inline void
yp_follow_marks(const struct yp_cursor *cursor, struct yp_frame *top)
{
    if (!yp_open_marks_hold(&((struct yp_builder *)cursor->user)->open, cursor))
        yp_place_under_marks(cursor, top);
}

static inline const struct yp_instruction *
yp_instruction_of(const struct yp_frame *frame)
{
    const struct yp_place *place = frame->user;

    return place->pinned ? place->key.second : frame->instruction;
}

static inline struct yp_branch *
yp_top_branch(const struct yp_cursor *cursor)
{
    return ((struct yp_place *)cursor->top->user)->branch;
}

#endif
