#include "contracts/screen.hpp"

#include <algorithm>
#include <array>

#include "support/parallel.hpp"

namespace bellmix {

Regrouping::Regrouping(const Screen& screen, const Observations& rows, size_t components)
    : screen_(screen),
      rows_(rows),
      order_(rows.size()),
      ends_(components + 1, 0),
      chunk_rows_(round_up(std::max(rows.size() / 32, 2 * kBlockRows), kBlockRows)) {
  const size_t n = rows.size();
  std::vector<std::uint32_t> nearest(n);
  parallel_ranges(n, real(rows.values().columns() * (components / 6 + 1) + components), [&](size_t begin, size_t end) {
    alignas(64) std::array<double, kBlockRows> index;
    for (size_t first = begin; first < end; first += kBlockRows) {
      Block block(rows, first, std::min(kBlockRows, end - first));
      screen.nearest(block, index.data());
      for (size_t i = 0; i < block.rows(); ++i)
        nearest[first + i] = static_cast<std::uint32_t>(static_cast<int>(index[i]));
    }
  });
  for (const std::uint32_t k : nearest) ++ends_[k + 1];
  for (size_t k = 0; k < components; ++k) {
    if (ends_[k + 1] == 0) strays_.push_back(k);
    ends_[k + 1] += ends_[k];
  }
  for (size_t i = 0; i < n; ++i) order_[ends_[nearest[i]]++] = static_cast<std::uint32_t>(i);
  ends_.pop_back();
}

void Regrouping::for_each_block(size_t chunk, Visit visit) const {
  const size_t end = std::min(order_.size(), (chunk + 1) * chunk_rows_);
  const Scratch records(kBlockRows * rows_.layout().record_size());
  std::vector<size_t> active;
  std::vector<size_t> with_strays;
  for (size_t first = chunk * chunk_rows_; first < end;) {
    const auto group = std::ranges::upper_bound(ends_, first);
    const std::unique_ptr<Screen::Anchor> anchor = screen_.anchor(static_cast<size_t>(group - ends_.begin()));
    for (const size_t last = std::min(*group, end); first < last;) {
      const auto indices = std::span(order_).subspan(first, std::min(kBlockRows, last - first));
      const Observations copy = rows_.gathered(indices, records.data());
      Block block(copy, 0, indices.size());
      anchor->select(block, active);
      with_strays.clear();
      if (!active.empty()) std::ranges::set_union(active, strays_, std::back_inserter(with_strays));
      visit(copy, indices, with_strays);
      first += indices.size();
    }
  }
}

}  // namespace bellmix
