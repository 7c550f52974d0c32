/* The patched Ruby that `build-ruby` made for the application in the current directory. */
#ifndef YP_CLI_RECORDING_STAND_IN_H
#define YP_CLI_RECORDING_STAND_IN_H

/* Changes the environment so that `program` finds that Ruby, and it the application's gems. Does
 * nothing if there is none, or if `program` is the path of a Ruby. */
void yp_use_stand_in(const char *program);

#endif
