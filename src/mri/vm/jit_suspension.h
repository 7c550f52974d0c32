/* Keeps YJIT's code from running, since it passes no hook, without using that code up.
 *
 * A hook keeps the interpreter from entering compiled code. What is left is code that is waiting
 * for a call to return, on any thread or fiber. YJIT can make that exit, but only by discarding all
 * its code, and it never gets all the memory back. So that is done once. From then on YJIT leaves
 * a pad after each such call: a no-op that we turn into a jump to the exit, and back.
 * The same goes for ZJIT, whose pads zjit.rs makes. */
#ifndef YP_MRI_VM_JIT_SUSPENSION_H
#define YP_MRI_VM_JIT_SUSPENSION_H

/* These two need the other Ractors stopped. Each does nothing if it is already so. */
void yp_jit_suspend(void);
void yp_jit_resume(void);

#endif
