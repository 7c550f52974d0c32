#include "recorder/ring/channel.h"

#include <sched.h>

#include "recorder/os/clock.h"
#include "recorder/os/thread.h"

void
yp_channel_init(struct yp_channel *channel)
{
    *channel = (struct yp_channel){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .space = PTHREAD_COND_INITIALIZER,
        .records = {{.channel = channel}, {.channel = channel}},
        .origin_ns = yp_clock_ns(),
    };
    yp_condition_init(&channel->work);
}

void
yp_channel_fail(struct yp_channel *channel, enum yp_end_reason reason)
{
    enum yp_end_reason none = YP_END_STOPPED;
    atomic_compare_exchange_strong(&channel->failure, &none, reason);
}

uint64_t
yp_channel_displaced(const struct yp_channel *channel, uint64_t gap_ns)
{
    if (channel->busy_cpu != sched_getcpu()) return 0;
    uint64_t now = yp_clock_ns(), from = channel->busy_from_ns, until = channel->busy_until_ns;
    if (from < now - gap_ns) from = now - gap_ns;
    if (until > now) until = now;
    return until > from ? until - from : 0;
}

void
yp_channel_wake(struct yp_channel *channel)
{
    channel->has_work = true;
    pthread_cond_signal(&channel->work);
}

void
yp_channel_stall(struct yp_channel *channel)
{
    uint64_t start = yp_clock_ns();
    yp_channel_wake(channel);
    pthread_cond_wait(&channel->space, &channel->lock);
    channel->stall_ns += yp_clock_ns() - start;
    yp_clock_off_cpu(0); /* so that the next long gap isn't blamed for this wait */
}
