#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "data/overview.hpp"
#include "em/source.hpp"

namespace bellmix {

// Checked data with their source, which every fit of them shares.
class Dataset : public Overview {
 public:
  // Scales the source's weights to sum to evidence(). `names` may be empty.
  Dataset(Source& source, bool is_table, std::vector<std::string> names,
          std::optional<WeightType> weight_type = std::nullopt);

  const Source& source() const { return source_; }
  // Its weights sum to its share of evidence().
  Sample sample(size_t size, std::uint64_t seed) const;
  // Favours the rows that `model` explains worst. `plain` is a sample that shows what is typical.
  Sample sample_surprises(size_t size, std::uint64_t seed, const Model& model, const Sample& plain) const;

 private:
  Sample drawn(SampleRequest request, const Model* model) const;
  double least_priority(size_t size) const;
  double labelled_importance() const;

  const Source& source_;
};

}  // namespace bellmix
