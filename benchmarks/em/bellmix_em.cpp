// Times plain EM, or with no steps the default fit, through bellmix's C++ interface.
// external.py describes the arguments and the output.

#include <bellmix/bellmix.hpp>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <string>
#include <vector>

int main(int argc, char** argv) {
  if (argc != 7) return 2;
  const std::size_t n = std::stoul(argv[2]);
  const std::size_t d = std::stoul(argv[3]);
  const std::size_t k = std::stoul(argv[4]);
  std::vector<double> values((n + k) * d);
  std::ifstream(argv[1], std::ios::binary)
      .read(reinterpret_cast<char*>(values.data()), static_cast<std::streamsize>(values.size() * sizeof(double)));

  std::vector<bellmix::Distribution> components;
  for (const double* centre = &values[n * d]; components.size() < k; centre += d) {
    components.push_back(bellmix::MultivariateNormal({centre, centre + d}, std::vector(d, 1.0)));
  }
  const bellmix::FitOptions options{.covariance_type = bellmix::covariance_type_named(argv[5]),
                                    .init = bellmix::Mixture(components, std::vector(k, 1.0 / static_cast<double>(k))),
                                    .tol = 0,
                                    .max_iter = std::stoul(argv[6]),
                                    .accelerate = false};
  const bool is_default = options.max_iter == 0;
  if (is_default) bellmix::fit_mixture({values.data(), n, d}, k);  // Python's best time is a warm one too
  const auto start = std::chrono::steady_clock::now();
  const bellmix::MixtureFit fit =
      bellmix::fit_mixture({values.data(), n, d}, k, is_default ? bellmix::FitOptions{} : options);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::printf("%.9f %.17g\n", taken.count(), fit.log_likelihood / fit.n_samples);
}
