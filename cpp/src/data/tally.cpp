#include "data/tally.hpp"

#include <algorithm>
#include <bit>
#include <boost/unordered/unordered_flat_map.hpp>

#include "support/checkpoint.hpp"

namespace bellmix {
namespace {

constexpr size_t kLeastRows = 2000;
constexpr size_t kLeastRepeats = 8;  // on average
constexpr size_t kMostDistinct = size_t{1} << 16;

// By the birthday problem, m rows from D equally common ones hold about m^2 / (2 D) repeats.
bool seems_to_repeat(const Overview& data, size_t most) {
  const std::vector<double>& firsts = data.glance().distinct_rows();
  const double size = real(firsts.size());
  const double repeats = real(static_cast<size_t>(std::ranges::count(firsts, 0.0)));
  return size * (size - repeats) < 2 * repeats * real(most);
}

}  // namespace

std::optional<RowCounts> RowCounts::of(const Overview& data, const Observations& rows, size_t least) {
  const size_t most = std::min(rows.size() / kLeastRepeats, kMostDistinct);
  if (rows.size() < kLeastRows || rows.is_weighted() || !seems_to_repeat(data, most)) return std::nullopt;
  RowCounts found;
  found.layout_ = rows.layout();
  const size_t width = found.layout_.record_size();
  // The keys are indices of records. The one after the last distinct record holds the row in question.
  std::vector<double> records(width);
  const auto hash = [&](size_t at) {
    std::uint64_t sum = 0;
    for (size_t j = 0; j < width; ++j)
      sum = std::rotl(sum, 29) * 0x9e3779b97f4a7c15 + std::bit_cast<std::uint64_t>(records[at * width + j]);
    return static_cast<size_t>(sum);
  };
  const auto equal = [&](size_t a, size_t b) {
    const auto bits = [](double cell) { return std::bit_cast<std::uint64_t>(cell); };
    return std::ranges::equal(std::span(&records[a * width], width), std::span(&records[b * width], width), {}, bits,
                              bits);
  };
  boost::unordered_flat_map<size_t, double, decltype(hash), decltype(equal)> counts(64, hash, equal);
  for (size_t i = 0; i < rows.size(); ++i) {
    if (i % 65'536 == 0) checkpoint();
    rows.write_record(i, &records[counts.size() * width]);
    const auto [place, is_new] = counts.try_emplace(counts.size(), 0.0);
    ++place->second;
    if (is_new) records.resize(records.size() + width);
    if (counts.size() > most) return std::nullopt;
  }
  const size_t distinct = counts.size();
  if (distinct <= least) return std::nullopt;  // one of them may be empty
  found.cells_.resize(distinct * width);
  found.counts_.resize(distinct);
  for (const auto& [at, count] : counts) {
    found.counts_[at] = count;
    for (size_t j = 0; j < width; ++j) found.cells_[j * distinct + at] = records[at * width + j];
  }
  return found;
}

Observations RowCounts::rows() const {
  return Observations(cells_.data(), counts_.size(), layout_).with(Channel::weights, counts_);
}

}  // namespace bellmix
