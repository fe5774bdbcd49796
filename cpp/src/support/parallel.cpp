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
#endif

#include "bellmix/runtime.hpp"
#include "support/numbers.hpp"
#include "support/scratch.hpp"

namespace bellmix {
namespace {

// Waking a thread costs about this many cycles.
constexpr double kCyclesPerThread = 25'000;
constexpr double kSecondsBetweenChecks = 0.05;

// libgomp hangs if a forked child starts a team, so a child stays on one thread.
std::atomic<bool> forked = false;
[[maybe_unused]] const int kForkHandler = pthread_atfork(nullptr, nullptr, [] { forked = true; });

thread_local InterruptScope* interrupt_scope = nullptr;
thread_local bool serial = false;
// Set while this thread works in a team.
thread_local const std::atomic<bool>* team_failed = nullptr;

// Unwinds a task whose team already holds an error.
struct Abandoned : std::exception {};

int team_size(size_t count, double cycles) {
  if (count < 2 || cycles < 2 * kCyclesPerThread || serial || team_failed != nullptr) return 1;
  return static_cast<int>(std::min({static_cast<double>(thread_count()), real(count), cycles / kCyclesPerThread}));
}

void check_for_stop() {
  if (team_failed != nullptr && team_failed->load(std::memory_order_relaxed)) throw Abandoned{};
  InterruptScope::poll();
}

void run_team([[maybe_unused]] int threads, size_t count, FunctionRef<void(size_t)> task) {
  std::atomic<size_t> next = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr error;
#ifdef _OPENMP
#pragma omp parallel num_threads(threads)
#endif
  {
    team_failed = &failed;
    try {
      for (size_t i = next++; i < count; i = next++) {
        check_for_stop();
        task(i);
      }
    } catch (...) {
      if (!failed.exchange(true)) error = std::current_exception();
    }
    team_failed = nullptr;
  }
  if (error) std::rethrow_exception(error);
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
  if (const int threads = team_size(count, cycles); threads > 1) return run_team(threads, count, task);
  const bool worth_checking = cycles > kCyclesPerThread * real(count);
  for (size_t i = 0; i < count; ++i) {
    if (worth_checking || i % 64 == 63) check_for_stop();
    task(i);
  }
}

void parallel_sum(size_t chunks, double cycles, std::span<double> total, FunctionRef<void(size_t, double*)> add) {
  std::ranges::fill(total, 0.0);
  check_for_stop();
  if (chunks == 1) return add(0, total.data());
  const int threads = team_size(chunks, cycles);
  // A ring of slots. Spare ones let threads run on while another is slow; large sums get few, to stay in cache.
  const size_t stride = round_up(total.size() + 1, 16);
  const size_t spare = threads == 1 ? 1 : std::clamp<size_t>((size_t{1} << 16) / stride, 2, 32);
  const size_t slots = std::min(chunks, spare * static_cast<size_t>(threads));
  const Scratch ring(slots * stride);
  std::vector<char> finished(slots, 0);
  std::atomic<size_t> merged = 0;
  bool merging = false;
  std::mutex mutex;
  parallel_for(chunks, cycles, [&](size_t chunk) {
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
