#include "recorder/channel.h"

#include "recorder/clock.h"

void
yp_channel_init(struct yp_channel *channel)
{
    *channel = (struct yp_channel){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .work = PTHREAD_COND_INITIALIZER,
        .space = PTHREAD_COND_INITIALIZER,
        .notes = {{.channel = channel}, {.channel = channel}},
        .origin_ns = yp_clock_ns(),
    };
}

void
yp_channel_fail(struct yp_channel *channel, enum yp_end_reason reason)
{
    enum yp_end_reason none = YP_END_STOPPED;
    atomic_compare_exchange_strong(&channel->failure, &none, reason);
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
