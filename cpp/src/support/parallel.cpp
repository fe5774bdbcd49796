#include "support/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "bellmix/runtime.hpp"
#include "support/numbers.hpp"
#include "support/scratch.hpp"
#include "support/team.hpp"

namespace bellmix {
namespace {

// Work under this is not worth a thread, or a look at the clock.
constexpr double kTrivialCycles = 50'000;
constexpr double kCyclesPerSpareThread = 1e6;
constexpr double kSecondsBetweenChecks = 0.05;

thread_local InterruptScope* interrupt_scope = nullptr;

// Spins while the wait may be short, then gives way to other threads, and after a few milliseconds sleeps.
class Backoff {
 public:
  // True once the wait is long enough to pass checkpoints.
  bool wait() {
    constexpr size_t kSpins = 2'000;
    constexpr size_t kYields = 10'000;
    if (++rounds_ > kSpins + kYields) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    } else if (rounds_ > kSpins) {
      std::this_thread::yield();
    }
    return rounds_ > kSpins;
  }

 private:
  size_t rounds_ = 0;
};

class Loop;

// The threads of an outermost loop. Those that run out of work join the loops nested in the others' tasks.
struct Team {
  std::atomic<int> idle = 0;
  std::atomic<bool> has_offers = false;
  std::mutex mutex;
  std::vector<Loop*> offers;  // a loop stands here once for each helper that it wants
};

// The innermost loop that this thread shares with others.
thread_local Loop* current_loop = nullptr;

// One parallel loop, whose indices any number of threads claim in order.
//
// No thread waits inside OpenMP while another still works, since the caller could not see an interrupt there.
class Loop {
 public:
  Loop(size_t count, FunctionRef<void(size_t)> task, Team& team)
      : count_(count), task_(task), outer_(current_loop), team_(team) {}

  Team& team() const { return team_; }
  bool has_failed() const {
    return failed_.load(std::memory_order_relaxed) || (outer_ != nullptr && outer_->has_failed());
  }

  void run_outermost(int threads) {
    run_on_team(threads, [this] {
      ++workers_;
      work();
      ++team_.idle;
      --workers_;
      for (Backoff backoff; workers_ > 0;) {
        if (help_nested()) backoff = {};
        if (backoff.wait()) poll();
      }
    });
    if (error_) std::rethrow_exception(error_);
  }

  void run_nested(int helpers) {
    edit_offers([&] { team_.offers.insert(team_.offers.end(), static_cast<size_t>(helpers), this); });
    work();
    edit_offers([&] { std::erase(team_.offers, this); });
    for (Backoff backoff; workers_ > 0;) {
      if (backoff.wait()) poll();
    }
    if (error_) std::rethrow_exception(error_);
  }

 private:
  template <class Call>
  void keeping_first_error(const Call& call) {
    try {
      call();
    } catch (...) {
      if (!failed_.exchange(true)) error_ = std::current_exception();
    }
  }

  void poll() { keeping_first_error(InterruptScope::poll); }

  void work() {
    Loop* const before = std::exchange(current_loop, this);
    keeping_first_error([this] {
      for (size_t i = next_++; i < count_; i = next_++) {
        checkpoint();
        task_(i);
      }
    });
    current_loop = before;
  }

  // A thread that has an offer waiting for it does not count as idle.
  template <class Edit>
  void edit_offers(const Edit& edit) {
    const std::scoped_lock lock(team_.mutex);
    const auto before = static_cast<int>(team_.offers.size());
    edit();
    team_.idle += before - static_cast<int>(team_.offers.size());
    team_.has_offers = !team_.offers.empty();
  }

  bool help_nested() {
    Loop* nested = nullptr;
    if (!team_.has_offers) return false;
    edit_offers([&] {
      if (team_.offers.empty()) return;
      nested = team_.offers.back();
      team_.offers.pop_back();
      ++nested->workers_;
      --team_.idle;
    });
    if (nested == nullptr) return false;
    nested->work();
    ++team_.idle;
    --nested->workers_;
    return true;
  }

  size_t count_;
  FunctionRef<void(size_t)> task_;
  Loop* outer_;
  Team& team_;
  std::atomic<size_t> next_ = 0;
  std::atomic<int> workers_ = 0;
  std::atomic<bool> failed_ = false;
  std::exception_ptr error_;
};

// Unwinds a task whose loop already holds an error.
struct Abandoned : std::exception {};

// The threads that a loop can have now, the caller among them.
int threads_for(size_t count, double cycles) {
  if (count < 2 || cycles < kTrivialCycles) return 1;
  const bool nested = current_loop != nullptr;
  const int free = nested ? 1 + std::max(current_loop->team().idle.load(), 0) : thread_count();
  if (free == 1 || thread_limit() == 1) return 1;
  return static_cast<int>(std::clamp(cycles / cycles_per_thread(), 1.0, std::min<double>(free, real(count))));
}

void run(size_t count, double cycles, int threads, FunctionRef<void(size_t)> task) {
  if (threads == 1) {
    const bool worth_checking = cycles > kTrivialCycles * real(count);
    for (size_t i = 0; i < count; ++i) {
      if (worth_checking || i % 64 == 63) checkpoint();
      task(i);
    }
  } else if (current_loop != nullptr) {
    Loop(count, task, current_loop->team()).run_nested(threads - 1);
  } else {
    Team team;
    // Long tasks get more threads than their number, for the loops within them.
    const double wanted = std::clamp<double>(cycles / kCyclesPerSpareThread, threads, thread_count());
    Loop(count, task, team).run_outermost(static_cast<int>(wanted));
  }
}

void add_to(std::span<double> total, const double* sums) {
  for (size_t i = 0; i < total.size(); ++i) total[i] += sums[i];
}

}  // namespace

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

void checkpoint() {
  if (current_loop != nullptr && current_loop->has_failed()) throw Abandoned{};
  InterruptScope::poll();
}

const void* current_team() { return current_loop != nullptr ? &current_loop->team() : nullptr; }

void wait_until(FunctionRef<bool()> done) {
  for (Backoff backoff; !done();) {
    if (backoff.wait()) checkpoint();
  }
}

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
  checkpoint();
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
    wait_until([&] { return chunk < merged.load() + slots; });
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
