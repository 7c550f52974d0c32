#include "mri/memory/memory.h"

#include "mri/memory/births.h"
#include "mri/memory/census.h"

bool yp_allocations_watched;

static bool held, exiting;

void
yp_memory_begin(struct yp_session *session)
{
    const struct yp_settings *settings = &session->settings;
    session->has_sites = settings->memory || (settings->allocations && !session->enter);
    bool ready =
        !session->has_sites || (yp_sites_begin() && (!settings->memory || yp_births_begin()));
    yp_allocations_watched = ready && settings->allocations;
    if (!ready) yp_channel_fail(session->channel, YP_END_EXHAUSTED);
}

static void
take_census(struct yp_session *session, bool last)
{
    if (session && session->settings.memory && !session->channel->failure && !exiting)
        yp_census_take(session, last);
}

void
yp_memory_flush(struct yp_session *session)
{
    take_census(session, false);
}

static void
forget(void)
{
    yp_allocations_watched = false;
    yp_births_end();
    yp_sites_end();
}

void
yp_memory_end(struct yp_session *session)
{
    take_census(session, !held);
    if (!held || !yp_births_kept) forget();
}

void
yp_memory_exit(struct yp_session *session)
{
    take_census(session, true);
    exiting = true;
    if (session) yp_births_end();
}

void
yp_memory_hold(void)
{
    held = true;
}

void
yp_memory_release(void)
{
    held = false;
    if (!yp_session) forget();
}
