/* The socket behind `yarv-prof attach`, in a directory that only its user can enter.
 *
 * A client sends one packet of words, each ended by a NUL: the command, a path or nothing, and
 * options as name=value. The reply is one packet: '0' for success or '1', then a line of text. */
#ifndef YP_RECORDER_CONTROL_H
#define YP_RECORDER_CONTROL_H

#include <stddef.h>
#include <sys/types.h>

#include "recorder/problem.h"

enum { YP_CONTROL_PACKET = 8192, YP_CONTROL_WORDS = 32 };

/* Runs on the control thread, with at least two words. The reply's text is for success too. */
typedef bool yp_control_handler(char **words, size_t count, struct yp_problem *reply);

bool yp_control_listen(yp_control_handler *handler, struct yp_problem *problem);
bool yp_control_listening(void);
bool yp_control_owns(int fd);
/* Removes the socket, as the process ends. */
void yp_control_close(void);
/* In a forked child: lets go of the parent's socket. */
void yp_control_abandon(void);

bool yp_control_send(pid_t pid, const char *packet, size_t size, struct yp_problem *reply);

#endif
