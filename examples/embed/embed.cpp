// `embed` fits a mixture, saves it, loads it and scores rows.
// `embed MODEL.json` prints the log-density of each row of numbers on standard input.

#include <bellmix/bellmix.hpp>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <iostream>
#include <random>
#include <string>
#include <vector>

namespace {

void fit_save_and_score() {
  const bellmix::Mixture truth(
      {bellmix::MultivariateT({0, 0}, {1, 0.5, 0.5, 1}, 5), bellmix::MultivariateT({6, 2}, {1, 0, 0, 2}, 5)},
      {0.7, 0.3});
  const std::vector<double> cells = truth.rvs(10'000, /*seed=*/0);

  const bellmix::MixtureFit fit = bellmix::fit_mixture({cells.data(), 10'000, 2}, 2, {.family = "t"});
  std::printf("log-likelihood %.2f, BIC %.2f\n", fit.log_likelihood, fit.bic);

  const auto path =
      std::filesystem::temp_directory_path() / ("embed-" + std::to_string(std::random_device()()) + ".json");
  bellmix::save(fit.model, path);
  const bellmix::Mixture model(bellmix::load(path));
  std::filesystem::remove(path);

  for (std::size_t k = 0; k < model.weights().size(); ++k) {
    const bellmix::MultivariateT component(model.components()[k]);
    std::printf("component %zu: weight %.2f, loc (%.1f, %.1f), df %.1f\n", k, model.weights()[k], component.loc()[0],
                component.loc()[1], component.df());
  }
  const std::vector<double> points = {0, 0, 3, 1, 6, 2};
  const bellmix::DataView rows(points.data(), 3, 2);
  const std::vector<double> log_density = model.logpdf(rows);
  const std::vector<double> shares = model.responsibilities(rows);
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    std::printf("row (%g, %g): log-density %.3f, component 0 with probability %.3f\n", rows(i, 0), rows(i, 1),
                log_density[i], shares[2 * i]);
  }
}

void score_standard_input(const char* path) {
  const bellmix::Distribution model = bellmix::load(path);
  std::vector<double> cells;
  for (std::string word; std::cin >> word;) {
    std::size_t used = 0;
    cells.push_back(std::stod(word, &used));
    if (used != word.size()) throw std::invalid_argument("'" + word + "' is not a number");
  }
  if (cells.size() % model.dimension() != 0) throw std::invalid_argument("the last row is incomplete");
  const bellmix::DataView rows(cells.data(), cells.size() / model.dimension(), model.dimension());
  for (const double log_density : model.logpdf(rows)) std::printf("%.17g\n", log_density);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc > 1) {
      score_standard_input(argv[1]);
    } else {
      fit_save_and_score();
    }
  } catch (const std::exception& error) {
    std::cerr << "embed: " << error.what() << '\n';
    return 1;
  }
}
