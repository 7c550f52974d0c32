# Tests that a recording is bound to fail. docs/safety.md explains them too.
- tests: \ATest(YJIT|YJITExitLocations|ZJIT)#
  in: [trace, calls, count]
  why: the tests of a JIT assert that it compiles, and this mode suspends it
- tests: \ATestProcess#test_daemon_no_threads\z
  in: [trace, calls, count, sample, gc]
  why: test_daemon_no_threads counts native threads, and the writer is one more
