#include "data/sample.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "kernels/kernels.hpp"
#include "support/random.hpp"

namespace bellmix {
namespace {

using Entries = std::vector<Offer::Entry>;

constexpr auto kRanksBefore = [](const Offer::Entry& a, const Offer::Entry& b) {
  return a.priority != b.priority ? a.priority > b.priority : a.row < b.row;
};

// Counting from 1.
Offer::Entry entry_of_rank(Entries entries, size_t rank) {
  const auto place = entries.begin() + static_cast<std::ptrdiff_t>(rank - 1);
  std::ranges::nth_element(entries, place, kRanksBefore);
  return *place;
}

// Keeps their order. Returns the least priority that is kept if some were dropped, and otherwise 0.
double keep_highest(Entries& entries, size_t count) {
  if (entries.size() <= count) return 0;
  const Offer::Entry last = entry_of_rank(entries, count);
  std::erase_if(entries, [&](const Offer::Entry& entry) { return kRanksBefore(last, entry); });
  return last.priority;
}

bool has_observed_cell(const DataView& values, size_t row) {
  for (size_t j = 0; j < values.columns(); ++j) {
    if (!std::isnan(values(row, j))) return true;
  }
  return false;
}

Entries stratified_entries(const Observations& rows, size_t first_row, const SampleRequest& request) {
  const size_t strata = std::min(request.size, request.total_rows);
  const size_t length = request.total_rows / strata;
  const size_t longer = request.total_rows % strata;
  Stream stream(request.seed);
  Entries entries;
  entries.reserve(std::min(strata, rows.size()));
  for (size_t i = 0, start = 0; i < strata; ++i) {
    // The longer runs are spread evenly.
    const size_t own_length = length + (longer > 0 && i * longer % strata + longer >= strata ? 1 : 0);
    const size_t row = start + (own_length > 1 ? stream.below(own_length) : 0);
    start += own_length;
    if (row < first_row || row - first_row >= rows.size()) continue;
    if (has_observed_cell(rows.values(), row - first_row)) entries.push_back({row, 1, 1, 1});
  }
  return entries;
}

// Cubic in the surprise: typical rows stay near 1, and a cluster that the model misses is taken whole.
double favour(double log_density, const SampleRequest& request) {
  const double surprise = std::clamp((request.typical - log_density) / request.deviation, 0.0, 1e6);
  return 1 + surprise * surprise * surprise / 8;
}

Entries highest_priorities(const Observations& rows, size_t first_row, size_t begin, size_t end,
                           const SampleRequest& request, const Favouring& model) {
  constexpr size_t kPiece = 8 * kBlockRows;
  const size_t wanted = request.size + 1;
  std::array<double, kPiece> uniforms{};
  std::array<double, kPiece> log_density{};
  Entries entries;
  double threshold = request.least_priority;
  for (size_t first = begin; first < end; first += kPiece) {
    const size_t count = std::min(kPiece, end - first);
    kernels().uniform_draws(Stream(request.seed).key(first_row + first), count, uniforms.data());
    if (model.log_densities) model.log_densities(rows.slice(first, count), log_density.data());
    for (size_t i = 0; i < count; ++i) {
      const double weight = rows.weight(first + i);
      double importance = model.log_densities ? weight * favour(log_density[i], request) : weight;
      if (request.labelled_importance > 1 && rows.label(first + i)) importance *= request.labelled_importance;
      if (!(importance > threshold * uniforms[i]) || !has_observed_cell(rows.values(), first + i)) continue;
      entries.push_back({first_row + first + i, weight, importance, importance / uniforms[i]});
    }
    if (entries.size() >= 2 * wanted) threshold = keep_highest(entries, wanted) * (1 - 1e-12);
  }
  keep_highest(entries, wanted);
  return entries;
}

Entries priority_entries(const Observations& rows, size_t first_row, const SampleRequest& request,
                         const Favouring& model) {
  const size_t n = rows.size();
  // Without a least priority, each chunk offers a whole sample.
  const size_t chunk = std::max<size_t>(n / 64, request.least_priority > 0 ? 8 * kBlockRows : 16 * request.size) + 1;
  std::vector<Entries> parts(divide_up(n, chunk));
  parallel_for(parts.size(), real(n) * (4 + model.cycles_per_row), [&](size_t i) {
    parts[i] = highest_priorities(rows, first_row, i * chunk, std::min(n, (i + 1) * chunk), request, model);
  });
  Entries entries;
  for (const Entries& part : parts) entries.insert(entries.end(), part.begin(), part.end());
  keep_highest(entries, request.size + 1);
  return entries;
}

// Weights that are whole multiples of the least one count copies. Others are scaled to their effective size.
void scale_to_copies(std::vector<double>& weights) {
  const double least = std::ranges::min(weights);
  const bool counts = std::ranges::all_of(
      weights, [&](double w) { return w < 1e9 * least && std::abs(w / least - std::round(w / least)) < 1e-6; });
  const double unit = counts ? least
                             : std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0) /
                                   std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= unit;
}

}  // namespace

void Offer::merge(const Offer& later, size_t size) {
  const size_t width = layout.record_size();
  entries.insert(entries.end(), later.entries.begin(), later.entries.end());
  records.insert(records.end(), later.records.begin(), later.records.end());
  if (entries.size() <= size + 1) return;
  const Entry last = entry_of_rank(entries, size + 1);
  size_t kept = 0;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (kRanksBefore(last, entries[i])) continue;
    std::copy_n(&records[i * width], kept < i ? width : 0, &records[kept * width]);
    entries[kept++] = entries[i];
  }
  entries.resize(kept);
  records.resize(kept * width);
}

Offer offer_rows(const Observations& rows, size_t first_row, const SampleRequest& request, const Favouring& model) {
  const Observations unweighted = rows.with(Channel::weights, std::nullopt);
  Offer offer{request.stratified ? stratified_entries(rows, first_row, request)
                                 : priority_entries(rows, first_row, request, model),
              unweighted.layout(),
              {}};
  const size_t width = offer.layout.record_size();
  offer.records.resize(offer.entries.size() * width);
  parallel_ranges(offer.entries.size(), 50 + 4 * real(width), [&](size_t first, size_t end) {
    for (size_t i = first; i < end; ++i)
      unweighted.write_record(offer.entries[i].row - first_row, &offer.records[i * width]);
  });
  return offer;
}

Sample::Sample(const Offer& offer, const SampleRequest& request) : layout_(offer.layout) {
  const size_t width = layout_.record_size();
  const size_t size = request.size;
  // The first row left out sets the priority at which a row was sure to be taken.
  const Offer::Entry cut = offer.entries.size() > size ? entry_of_rank(offer.entries, size + 1)
                                                       : Offer::Entry{SIZE_MAX, 0, 0, request.least_priority};
  const size_t kept = std::min(size, offer.entries.size());
  cells_.resize(kept * width);
  weights_.reserve(kept);
  copies_.reserve(kept);
  std::vector<const double*> sources;
  sources.reserve(kept);
  for (size_t i = 0; i < offer.entries.size(); ++i) {
    const Offer::Entry& entry = offer.entries[i];
    if (!kRanksBefore(entry, cut)) continue;
    sources.push_back(&offer.records[i * width]);
    weights_.push_back(entry.weight * std::max(1.0, cut.priority / entry.importance));
    copies_.push_back(entry.weight);
  }
  if (kept == 0) return;
  parallel_ranges(kept, 3 * real(width), [&](size_t first, size_t end) {
    for (size_t j = 0; j < width; ++j) {
      for (size_t i = first; i < end; ++i) cells_[j * kept + i] = sources[i][j];
    }
  });
  if (std::ranges::any_of(copies_, [](double copies) { return copies != 1; })) scale_to_copies(copies_);
}

Sample Sample::subset(const std::vector<size_t>& rows, const std::vector<double>& shares) const {
  Sample part(layout_);
  const size_t n = rows.size();
  part.cells_.resize(n * layout_.record_size());
  part.weights_ = part.copies_ = shares;
  for (size_t j = 0; j < layout_.record_size(); ++j) {
    const double* from = column(j);
    for (size_t i = 0; i < n; ++i) part.cells_[j * n + i] = from[rows[i]];
  }
  for (size_t i = 0; i < n; ++i) {
    part.weights_[i] *= weights_[rows[i]];
    part.copies_[i] *= copies_[rows[i]];
  }
  return part;
}

double Sample::total_weight() const { return std::reduce(weights_.begin(), weights_.end()); }

void Sample::scale_to(double total) {
  const double unit = total_weight() / total;
  for (double& weight : weights_) weight /= unit;
}

Observations Sample::rows() const {
  if (std::ranges::all_of(weights_, [](double weight) { return weight == 1; })) return unweighted();
  return unweighted().with(Channel::weights, weights_);
}

const std::vector<double>& Sample::distinct_rows() const {
  return distinct_rows_.get([this] {
    std::vector<double> counted(size(), 0.0);
    std::unordered_map<std::uint64_t, size_t> first_with_hash(2 * size());
    for (size_t i = 0; i < size(); ++i) {
      Stream hash(0);
      for (size_t j = 0; j < layout_.record_size(); ++j)
        hash = hash.branch(std::bit_cast<std::uint64_t>(column(j)[i] + 0.0));
      double& first = counted[first_with_hash.try_emplace(hash.key(), i).first->second];
      first = std::min(first + copies_[i], 1.0);
    }
    return counted;
  });
}

}  // namespace bellmix
