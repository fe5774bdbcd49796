#include "support/parallel.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#ifdef _OPENMP
#include <omp.h>
#define BELLMIX_OMP(directive) _Pragma(#directive)
#else
#define BELLMIX_OMP(directive)
#endif

#include "bellmix/runtime.hpp"
#include "support/numbers.hpp"
#include "support/scratch.hpp"

namespace bellmix {
namespace {

// Waking a thread costs about this many cycles.
constexpr double kCyclesPerThread = 25'000;
constexpr double kCyclesPerSpareThread = 40 * kCyclesPerThread;
constexpr double kSecondsBetweenChecks = 0.05;

// libgomp hangs if a forked child starts a team, so a child stays on one thread.
std::atomic<bool> forked = false;
[[maybe_unused]] const int kForkHandler = pthread_atfork(nullptr, nullptr, [] { forked = true; });

thread_local InterruptScope* interrupt_scope = nullptr;
thread_local bool serial = false;

// One parallel loop, whose indices any number of threads claim in order.
class Loop {
 public:
  Loop(size_t count, FunctionRef<void(size_t)> task);

  void work();
  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }
  bool has_failed() const {
    return failed_.load(std::memory_order_relaxed) || (outer_ != nullptr && outer_->has_failed());
  }

  // Threads of the team that have run out of work, and can join a nested loop.
  std::atomic<int>& idle() { return outer_ != nullptr ? outer_->idle() : idle_; }

 private:
  size_t count_;
  FunctionRef<void(size_t)> task_;
  Loop* outer_;
  std::atomic<size_t> next_ = 0;
  std::atomic<int> idle_ = 0;
  std::atomic<bool> failed_ = false;
  std::exception_ptr error_;
};

// The innermost loop that this thread shares with others.
thread_local Loop* current_loop = nullptr;

// Unwinds a task whose loop already holds an error.
struct Abandoned : std::exception {};

void check_for_stop() {
  if (current_loop != nullptr && current_loop->has_failed()) throw Abandoned{};
  InterruptScope::poll();
}

Loop::Loop(size_t count, FunctionRef<void(size_t)> task) : count_(count), task_(task), outer_(current_loop) {}

void Loop::work() {
  Loop* const before = std::exchange(current_loop, this);
  try {
    for (size_t i = next_++; i < count_; i = next_++) {
      check_for_stop();
      task_(i);
    }
  } catch (...) {
    if (!failed_.exchange(true)) error_ = std::current_exception();
  }
  current_loop = before;
}

// The threads that a loop can have now, the caller among them.
int threads_for(size_t count, double cycles) {
  if (count < 2 || cycles < 2 * kCyclesPerThread || serial) return 1;
  const int free = current_loop != nullptr ? 1 + std::max(current_loop->idle().load(), 0) : thread_count();
  return static_cast<int>(std::min({static_cast<double>(free), real(count), cycles / kCyclesPerThread}));
}

void run_team(Loop& loop, [[maybe_unused]] int threads) {
  BELLMIX_OMP(omp parallel num_threads(threads)) {
    loop.work();
    ++loop.idle();
  }
}

// Idle threads wait at the team's last barrier, where they run its OpenMP tasks. A taskwait covers all children of the
// current task, so the loop gets a task of its own: waiting for an outer loop's helpers here could deadlock.
void run_with_helpers(Loop& loop, int helpers) {
  loop.idle() -= helpers;
  BELLMIX_OMP(omp task if (false) shared(loop)) {
    for (int i = 0; i < helpers; ++i) {
      BELLMIX_OMP(omp task shared(loop)) {
        loop.work();
        ++loop.idle();
      }
    }
    loop.work();
    BELLMIX_OMP(omp taskwait)
  }
}

void run(size_t count, double cycles, int threads, FunctionRef<void(size_t)> task) {
  if (threads == 1) {
    const bool worth_checking = cycles > kCyclesPerThread * real(count);
    for (size_t i = 0; i < count; ++i) {
      if (worth_checking || i % 64 == 63) check_for_stop();
      task(i);
    }
    return;
  }
  Loop loop(count, task);
  if (current_loop != nullptr) {
    run_with_helpers(loop, threads - 1);
  } else {
    // Long tasks get more threads than their number, for the loops within them.
    run_team(loop, static_cast<int>(std::clamp<double>(cycles / kCyclesPerSpareThread, threads, thread_count())));
  }
  loop.rethrow();
}

void add_to(std::span<double> total, const double* sums) {
  for (size_t i = 0; i < total.size(); ++i) total[i] += sums[i];
}

}  // namespace

SerialScope::SerialScope(bool active) : outer_(std::exchange(serial, serial || active)) {}
SerialScope::~SerialScope() { serial = outer_; }

InterruptScope::InterruptScope(std::function<void()> check) : check_(std::move(check)), outer_(interrupt_scope) {
  interrupt_scope = this;
}

InterruptScope::~InterruptScope() { interrupt_scope = outer_; }

void InterruptScope::poll() {
  InterruptScope* scope = interrupt_scope;
  if (scope == nullptr) return;
  const double now = std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
  if (now < scope->due_) return;
  const bool started = scope->due_ != 0;
  scope->due_ = now + kSecondsBetweenChecks;
  if (started) scope->check_();
}

#ifdef _OPENMP
int thread_count() { return forked ? 1 : omp_get_max_threads(); }
bool has_openmp() { return true; }
#else
int thread_count() { return 1; }
bool has_openmp() { return false; }
#endif

void parallel_for(size_t count, double cycles, FunctionRef<void(size_t)> task) {
  run(count, cycles, threads_for(count, cycles), task);
}

void parallel_ranges(size_t count, double cycles_each, FunctionRef<void(size_t, size_t)> task) {
  constexpr size_t kPiece = 320;
  parallel_for(divide_up(count, kPiece), cycles_each * real(count),
               [&](size_t i) { task(i * kPiece, std::min(count, (i + 1) * kPiece)); });
}

void parallel_sum(size_t chunks, double cycles, std::span<double> total, FunctionRef<void(size_t, double*)> add) {
  std::ranges::fill(total, 0.0);
  check_for_stop();
  if (chunks == 1) return add(0, total.data());
  const int threads = threads_for(chunks, cycles);
  // A ring of slots. Spare ones let threads run on while another is slow; large sums get few, to stay in cache.
  const size_t stride = round_up(total.size() + 1, 16);
  const size_t spare = threads == 1 ? 1 : std::clamp<size_t>((size_t{1} << 16) / stride, 2, 32);
  const size_t slots = std::min(chunks, spare * static_cast<size_t>(threads));
  const Scratch ring(slots * stride);
  std::vector<char> finished(slots, 0);
  std::atomic<size_t> merged = 0;
  bool merging = false;
  std::mutex mutex;
  run(chunks, cycles, threads, [&](size_t chunk) {
    while (chunk >= merged.load() + slots) {
      check_for_stop();
      std::this_thread::yield();
    }
    double* sums = ring.data() + chunk % slots * stride;
    std::fill_n(sums, total.size(), 0.0);
    add(chunk, sums);
    std::unique_lock lock(mutex);
    finished[chunk % slots] = 1;
    if (merging) return;
    merging = true;
    for (size_t slot = merged % slots; finished[slot] != 0; slot = ++merged % slots) {
      finished[slot] = 0;
      lock.unlock();
      add_to(total, ring.data() + slot * stride);
      lock.lock();
    }
    merging = false;
  });
}

}  // namespace bellmix
