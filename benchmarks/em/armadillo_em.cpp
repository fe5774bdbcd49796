// Times plain EM in Armadillo. external.py describes the arguments and the output.

#include <armadillo>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

template <typename Model, typename Covariances>
int Run(const arma::mat& data, const arma::mat& centres, const Covariances& covariances, arma::uword steps) {
  const arma::uword k = centres.n_cols;
  Model model;
  model.set_params(centres, covariances, arma::rowvec(arma::ones<arma::rowvec>(k) / static_cast<double>(k)));

  const auto start = std::chrono::steady_clock::now();
  const bool fitted = model.learn(data, k, arma::eucl_dist, arma::keep_existing, /*km_iter=*/0, steps,
                                  /*var_floor=*/0.0, /*print_mode=*/false);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  if (!fitted) {
    std::fputs("the fit failed\n", stderr);
    return EXIT_FAILURE;
  }
  std::printf("%.9f %.17g\n", elapsed.count(), model.avg_log_p(data));
  return EXIT_SUCCESS;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 7) {
    std::fputs("usage: armadillo_em FILE n d k covariance_type steps\n", stderr);
    return EXIT_FAILURE;
  }
  const arma::uword n = std::stoul(argv[2]);
  const arma::uword d = std::stoul(argv[3]);
  const arma::uword k = std::stoul(argv[4]);
  const arma::uword steps = std::stoul(argv[6]);

  arma::mat values;
  if (!values.load(argv[1], arma::raw_binary) || values.n_elem != (n + k) * d) {
    std::fprintf(stderr, "%s does not hold (n + k) * d values\n", argv[1]);
    return EXIT_FAILURE;
  }
  values.reshape(d, n + k);
  const arma::mat data = values.head_cols(n);
  const arma::mat centres = values.tail_cols(k);

  if (std::string(argv[5]) == "diag") {
    return Run<arma::gmm_diag>(data, centres, arma::mat(d, k, arma::fill::ones), steps);
  }
  arma::cube identities(d, d, k);
  identities.each_slice() = arma::eye(d, d);
  return Run<arma::gmm_full>(data, centres, identities, steps);
}
