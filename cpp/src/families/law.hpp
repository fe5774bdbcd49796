#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>

#include "bellmix/distribution.hpp"
#include "families/family.hpp"
#include "support/random.hpp"

namespace bellmix {

class Scorer;

struct Space {
  size_t dimension = 1;
  bool multivariate = false;
  std::optional<Turn> turn = std::nullopt;
};

// The implementation behind a Distribution. It is checked, and given its normaliser, when it is made.
class Law {
 public:
  explicit Law(const Space& space) : space_(space) {}
  virtual ~Law() = default;

  const Space& space() const { return space_; }
  virtual std::string_view kind() const = 0;
  virtual Parameters parameters() const = 0;

  // Writes n rows. Callers keep n to a few thousand.
  virtual void draw(Stream stream, size_t n, double* out) const = 0;

  // For univariate laws. Multivariate ones are scored through their family.
  virtual void log_density(const double* x, size_t n, double* out) const;

  // The name of the family that scores many such laws at once, or nothing.
  virtual std::string_view family() const { return {}; }
  // Whether the columns are independent given the law, so that the family can skip its matrices.
  virtual bool is_diagonal() const { return true; }

  // Built on first use, by scorer_of.
  struct ScorerCache {
    std::mutex mutex;
    std::shared_ptr<const Scorer> scorer;
  };
  ScorerCache& scorer_cache() const { return scorer_cache_; }

 private:
  Space space_;
  mutable ScorerCache scorer_cache_;
};

using LawPointer = std::shared_ptr<const Law>;

}  // namespace bellmix
