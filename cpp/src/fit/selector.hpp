#pragma once

#include <cstdint>
#include <vector>

#include "bellmix/select.hpp"
#include "fit/solve.hpp"

namespace bellmix {

// The fits that a selection has so far. screening.cpp adds candidates, and race.cpp brings them from a sample.
class Selector {
 public:
  Selector(const Dataset& data, std::vector<FitOptions> variants, const Candidates& candidates);

  // Gives every count a short search.
  void screen(const std::vector<size_t>& counts);
  // Goes on to further counts while the criterion clearly falls. False if it added none.
  bool extend();
  // Screens on a sample, and follows only the likely winners on all rows. False if no sample will do.
  bool race(const std::vector<size_t>& counts);
  // Gives the full search to every candidate that could still win. False if there was none.
  bool settle();
  Selection result() &&;

 private:
  // How much work a fit has had.
  enum class Stage : std::uint8_t {
    scored,    // it was fitted to a sample
    screened,  // by a short search
    settled,   // no longer search is needed
  };

  struct Entry {
    Model model;
    MixtureFit fit;
    Standing standing;
    Stage stage;
    bool is_dropped = false;
    bool has_successor = false;  // in a race: the next count was searched from it

    size_t count() const { return model.specification().components; }
  };

  // One family, form and rank, at rising counts.
  struct Chain {
    FitOptions options;
    std::vector<Entry> entries = {};

    const Entry* at(size_t count) const;
    // Of the sound fits with up to so many components.
    double best_score(size_t count = SIZE_MAX) const;
    // In its place among the counts, unless a better fit is there.
    void enter(Entry entry);
    bool can_start_from(const Chain& other) const;
  };

  struct Place {
    Chain* chain;
    Entry* entry;
  };

  // Those that are not dropped: in the order of the chains, or the best first.
  std::vector<Place> places();
  std::vector<Place> ranked();
  void drop_unsupported(Chain& chain) const;
  void drop_stand_ins();
  Entry entry_of(const FitOptions& options, Solution solution, Stage stage) const;
  Entry fitted(const Problem& problem, const FitOptions& options, Effort effort, const Hints& hints) const;
  // Runs from other fits with as many components, which may be of other forms or rows.
  Entry followed(const Chain& chain, const std::vector<const Entry*>& sources) const;

  std::vector<const Chain*> neighbours_of(const Chain& chain) const;
  void add(Chain& chain, size_t count) const;
  void add_to_all(const std::vector<size_t>& counts);
  void dismiss_late_collapses(Chain& chain) const;
  void share();
  bool still_falls(const Chain& chain) const;
  bool add_where_falling();
  bool leap();

  void screen_until_past_best(const std::vector<size_t>& counts);
  Entry scored(const Chain& chain, const Entry& on_sample) const;
  Chain& freed(Chain& chain);
  bool try_previous_count(size_t counts_seen);
  bool try_next_count(const std::vector<size_t>& counts);
  bool try_rivals(size_t sample_rows, size_t counts_seen);

  const Dataset& data_;
  Candidates candidates_;
  bool chooses_counts_;
  double margin_;
  bool is_small_;
  double cycles_;  // for parallel_for, over whole fits
  std::vector<Chain> chains_;
};

}  // namespace bellmix
