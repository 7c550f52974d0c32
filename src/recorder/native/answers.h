/* Writes what the unwinder has found as records. A sample is written long before that, with only
 * its capture's number, and the reader puts the two together. */
#ifndef YP_RECORDER_NATIVE_ANSWERS_H
#define YP_RECORDER_NATIVE_ANSWERS_H

#include "recorder/native/exchange.h"
#include "recorder/ring/channel.h"

/* Set the first three, and leave the rest zero. */
struct yp_answers {
    struct yp_exchange *exchange;
    struct yp_channel *channel;
    pthread_mutex_t lock;
    uint64_t woken_ns;
    uint64_t patient_until_ns; /* 0 if the unwinder has answered since it was woken */
};

/* Writes those that are there, and wakes the unwinder if it has enough to do. */
void yp_answers_collect(struct yp_answers *answers);
/* Also waits for the rest, unless the unwinder has given none for some seconds. */
void yp_answers_await(struct yp_answers *answers);

#endif
