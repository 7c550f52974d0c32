#include "mri/calibrate.h"

#include "format/events.h"
#include "mri/threads.h"
#include "recorder/clock.h"
#include "recorder/pace.h"

/* On an object of its own, and deaf to hooks, so that the program sees nothing of it. */
static const char source[] = "k = ::BasicObject.new\n"
                             "def k.singleton_method_added(_) = nil\n"
                             "def k.add(a, b) = a + b\n"
                             "def k.instructions\n"
                             "  i = s = 0\n"
                             "  while i < 200\n"
                             "    s = (s + i * 3) & 1023\n"
                             "    s -= 1 if s > i\n"
                             "    i += 1\n"
                             "  end\n"
                             "end\n"
                             "def k.ruby_calls\n"
                             "  i = 0\n"
                             "  i = add(add(i, 2), -1) while i < 200\n"
                             "end\n"
                             "def k.c_calls\n"
                             "  i = 0\n"
                             "  i += 1 until equal?(i) || i.equal?(200)\n"
                             "end\n"
                             "def k.yields = (1..400).each { |i| i + 1 }\n"
                             "def k.nested_c_calls = (1..300).each(&:itself)\n"
                             "k\n";

enum {
    INSTRUCTIONS,
    RUBY_CALLS,
    C_CALLS,
    YIELDS,
    NESTED_C_CALLS,
    KERNELS,
    ROUNDS = 15,
    ALLOCATIONS = 1000
};

static const char *const kernel_names[KERNELS] = {"instructions", "ruby_calls", "c_calls", "yields",
                                                  "nested_c_calls"};

struct trial {
    struct yp_session *session;
    struct yp_costs *costs;
    VALUE plain, probed;
    uint64_t events[KERNELS][256];
    double added_ns[KERNELS];
};

static VALUE
compile_kernels(void)
{
    VALUE name = rb_str_new_cstr("<internal:yarv-prof>");
    VALUE options = rb_hash_new();
    rb_hash_aset(options, ID2SYM(rb_intern("coverage_enabled")), Qfalse);
    VALUE code = rb_funcall(rb_cISeq, rb_intern("compile"), 5, rb_str_new_cstr(source), name, name,
                            INT2FIX(1), options);
    return rb_iseq_eval(rb_iseqw_to_iseq(code));
}

static double
time_kernel(VALUE kernels, ID name)
{
    uint64_t start = yp_clock_ns();
    rb_funcall(kernels, name, 0);
    return (double)(yp_clock_ns() - start);
}

static struct yp_ring *
attach(const struct trial *trial)
{
    rb_execution_context_t *ec = GET_EC();
    yp_context_attach(ec, trial->session->streams);
    yp_stream_sync(ec, ec->cfp);
    yp_ring_resume(ec->yarv_prof.ring);
    return ec->yarv_prof.ring;
}

static void
detach(void)
{
    rb_execution_context_t *ec = GET_EC();
    if (ec->yarv_prof.ring) yp_ring_pause(ec->yarv_prof.ring);
    yp_context_detach(ec);
}

static int
ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double
median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

static void
measure_kernels(struct trial *trial)
{
    bool counter = trial->session->channel->counter;
    double added[KERNELS][ROUNDS], paces[ROUNDS];
    for (int round = -1; round < ROUNDS; round++) {
        double pace = yp_pace_measure(counter);
        if (round >= 0) paces[round] = pace;
        for (int kernel = 0; kernel < KERNELS; kernel++) {
            ID name = rb_intern(kernel_names[kernel]);
            double plain = time_kernel(trial->plain, name);
            struct yp_ring *ring = attach(trial);
            const uint8_t *start = yp_ring_cursor(ring);
            double probed = time_kernel(trial->probed, name);
            detach();
            if (round >= 0) added[kernel][round] = (probed - plain) / pace;
            /* Still within the ring's first block. */
            if (round == 0)
                yp_events_tally(start, (size_t)(yp_ring_cursor(ring) - start), 0,
                                trial->events[kernel]);
        }
    }
    trial->costs->pace_ns = median(paces, ROUNDS);
    for (int kernel = 0; kernel < KERNELS; kernel++)
        trial->added_ns[kernel] = median(added[kernel], ROUNDS) * trial->costs->pace_ns;
}

/* Calls the probe itself, since real objects would bring the program's next GC forward. */
static double
measure_allocation(const struct trial *trial)
{
    double each[ROUNDS];
    attach(trial);
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t start = yp_clock_ns();
        for (int i = 0; i < ALLOCATIONS; i++)
            yp_on_allocation(trial->plain, sizeof(struct RObject));
        each[round] = (double)(yp_clock_ns() - start) / ALLOCATIONS;
    }
    detach();
    return median(each, ROUNDS);
}

/* Shares what the known costs leave unexplained of a kernel between two tags. Opcode 0 stands for
 * all. */
static void
solve(struct trial *trial, int kernel, int one, int other)
{
    double *ns = trial->costs->ns;
    double left = trial->added_ns[kernel], events = 0;
    bool unknown[YP_TAG_LIMIT];
    for (int tag = 0; tag < YP_TAG_LIMIT; tag++) {
        double count = (double)trial->events[kernel][tag];
        unknown[tag] = tag == one || tag == other || (one == 0 && tag < YP_OPCODE_LIMIT);
        if (unknown[tag])
            events += count;
        else
            left -= ns[tag] * count;
    }
    for (int tag = 0; tag < YP_TAG_LIMIT; tag++) {
        if (unknown[tag] && events > 0) ns[tag] = left / events;
    }
}

static VALUE
measure(VALUE argument)
{
    struct trial *trial = (struct trial *)argument;
    double *ns = trial->costs->ns;
    trial->plain = compile_kernels();
    trial->probed = compile_kernels();
    measure_kernels(trial);
    if (trial->session->settings.mode == YP_MODE_TRACE) {
        solve(trial, INSTRUCTIONS, 0, 0);
        solve(trial, RUBY_CALLS, YP_TAG_ENTER_RUBY, YP_TAG_LEAVE);
        solve(trial, C_CALLS, YP_TAG_ENTER_C, YP_TAG_ENTER_C);
        solve(trial, YIELDS, YP_TAG_TIMED_LEAVE, YP_TAG_TIMED_LEAVE);
        solve(trial, NESTED_C_CALLS, YP_TAG_TIMED_ENTER_C, YP_TAG_TIMED_LEAVE_C);
    } else {
        solve(trial, RUBY_CALLS, YP_TAG_TIMED_ENTER_RUBY, YP_TAG_TIMED_LEAVE);
        solve(trial, C_CALLS, YP_TAG_TIMED_ENTER_C, YP_TAG_TIMED_LEAVE_C);
    }
    /* The clock is read twice more: to pause and to resume. */
    ns[YP_TAG_RESUME] = 2 * trial->costs->pace_ns;
    ns[YP_TAG_ALLOCATION] = measure_allocation(trial);
    return Qnil;
}

static VALUE
measure_untraced(VALUE trial)
{
    return rb_suppress_tracing(measure, trial);
}

static bool
run_trial(struct trial *trial, struct yp_problem *problem)
{
    /* No other thread, trap or finalizer may run in the middle. */
    rb_execution_context_t *ec = GET_EC();
    rb_atomic_t mask = ec->interrupt_mask;
    VALUE error = ec->errinfo;
    int state = 0;
    ec->interrupt_mask = (rb_atomic_t)~VM_BARRIER_INTERRUPT_MASK;
    yp_thread_attach(trial->session, rb_ec_thread_ptr(ec));
    bool attached = ec->yarv_prof.stream != NULL;
    detach();
    if (attached) rb_protect(measure_untraced, (VALUE)trial, &state);
    detach();
    ec->errinfo = error;
    ec->interrupt_mask = mask;
    return (attached && !state) ||
           yp_problem_set(problem, "could not measure the cost of the probes");
}

const struct yp_costs *
yp_calibrate(const struct yp_settings *settings, struct yp_problem *problem)
{
    static struct yp_costs none, known[2][2];
    static bool measured[2][2];
    if (settings->mode != YP_MODE_TRACE && settings->mode != YP_MODE_CALLS) return &none;
    struct yp_costs *costs = &known[settings->mode][settings->monotonic];
    bool *done = &measured[settings->mode][settings->monotonic];
    if (*done) return costs;

    struct yp_settings quiet = yp_default_settings;
    quiet.mode = settings->mode;
    quiet.monotonic = settings->monotonic;
    *costs = none;
    struct trial trial = {.session = yp_session_new(&quiet, NULL, YP_CLAIM_JOIN, problem),
                          .costs = costs};
    if (!trial.session) return NULL;
    *done = run_trial(&trial, problem);
    yp_session_free(trial.session);
    return *done ? costs : NULL;
}
