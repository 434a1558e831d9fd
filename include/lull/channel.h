/* Bounded first-in, first-out queues of fixed-size items. Include <lull/lull.h>. */
#ifndef LULL_CHANNEL_H
#define LULL_CHANNEL_H

#include "task.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Within one loop ---- */

typedef struct lull_channel lull_channel;

/* Items are copied as bytes, and `item_size` may be 0. With capacity 0 a send waits for a receive.
 */
LULL_API LULL_NODISCARD lull_channel *lull_channel_new(size_t item_size, size_t capacity);

/* Waits for room and copies the item in. -EPIPE once the channel is closed. After any failure the
 * item is still the caller's. */
LULL_WAITS int lull_channel_send(lull_channel *channel, const void *item);

/* Waits for the oldest item and copies it out. -EPIPE once the channel is closed and empty. */
LULL_WAITS LULL_NODISCARD int lull_channel_recv(lull_channel *channel, void *item);

/* The same, with -EAGAIN in place of a wait. */
LULL_API int lull_channel_try_send(lull_channel *channel, const void *item);
LULL_API LULL_NODISCARD int lull_channel_try_recv(lull_channel *channel, void *item);

/* Fails waiting and later sends. Items already queued can still be received. Closing twice does
 * nothing more. */
LULL_API void lull_channel_close(lull_channel *channel);

/* Whether it was closed, even if items are left. */
LULL_API bool lull_channel_closed(lull_channel *channel);

/* Discards the items that are left; if they own anything, close and drain with try_recv first.
 * Fatal while a task waits on the channel. Any thread may free it once no call is under way. Null
 * is ignored. */
LULL_API void lull_channel_free(lull_channel *channel);

/* ---- Across threads ---- */

/* The same contract, and any thread may call any of these. Threads without tasks may send and
 * receive too: they block. A call that has been woken, as by a close, need not have returned before
 * the channel is freed. */
typedef struct lull_shared_channel lull_shared_channel;

LULL_API LULL_NODISCARD lull_shared_channel *lull_shared_channel_new(size_t item_size,
                                                                     size_t capacity);
LULL_WAITS int lull_shared_channel_send(lull_shared_channel *channel, const void *item);
LULL_WAITS LULL_NODISCARD int lull_shared_channel_recv(lull_shared_channel *channel, void *item);
LULL_API int lull_shared_channel_try_send(lull_shared_channel *channel, const void *item);
LULL_API LULL_NODISCARD int lull_shared_channel_try_recv(lull_shared_channel *channel, void *item);
LULL_API void lull_shared_channel_close(lull_shared_channel *channel);
LULL_API bool lull_shared_channel_closed(lull_shared_channel *channel);
LULL_API void lull_shared_channel_free(lull_shared_channel *channel);

#ifdef __cplusplus
}
#endif

#endif
