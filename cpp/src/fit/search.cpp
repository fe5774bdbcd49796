#include "fit/search.hpp"

#include <algorithm>
#include <optional>

#include "em/ascent.hpp"
#include "fit/embedding.hpp"
#include "fit/soundness.hpp"
#include "support/parallel.hpp"

namespace bellmix {

Model search_for_start(const Problem& problem) {
  const size_t components = problem.start().components();
  const Sample sample = problem.data().sample(std::max<size_t>(4096, 200 * components), problem.options().seed);
  const MemorySource source(sample.rows());
  const Embedding points(sample, problem.start(), Metric::spread);
  std::vector<std::optional<Ascent>> runs(problem.options().n_init.value_or(10));
  parallel_for(runs.size(), kInf, [&](size_t index) {
    Stream stream = Stream(problem.options().seed).branch(index);
    const std::vector<int> labels = partition(points, components, Seeding::k_means, stream);
    const auto impose = [&](size_t first, size_t rows, double* joint) {
      for (size_t k = 0; k < components; ++k) {
        for (size_t i = 0; i < rows; ++i)
          joint[k * kBlockRows + i] = static_cast<size_t>(labels[first + i]) == k ? 0 : -kInf;
      }
    };
    Model model = problem.start();
    Statistics statistics;
    std::vector<double> next(model.coordinate_count());
    source.statistics(model, {.guide = impose}, statistics);
    model.maximise(statistics, Step::plain, next.data());
    model.write(next.data());
    Ascent& run = runs[index].emplace(std::move(model), source, true);
    while (run.iterations() < 50 && !run.has_converged(1e-5)) run.step();
  });
  const auto merit = [](const std::optional<Ascent>& run) {
    return std::pair(!has_degenerated(run->model(), run->statistics()), run->log_likelihood());
  };
  return (*std::ranges::max_element(runs, {}, merit))->model();
}

}  // namespace bellmix
