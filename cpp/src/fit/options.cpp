#include "fit/options.hpp"

#include <algorithm>
#include <array>

#include "bellmix/limits.hpp"
#include "families/registry.hpp"
#include "support/errors.hpp"

namespace bellmix {
namespace {

constexpr std::array<std::string_view, 6> kCovarianceNames = {"full", "diag",      "spherical",
                                                              "tied", "tied_diag", "tied_spherical"};

void check_size(const FitOptions& options, size_t width, size_t components) {
  const bool has_matrices =
      has_correlations(options.covariance_type) && family_named(options.family).support == Support::line;
  const size_t cells = components * (width + (has_matrices ? triangle(width) : width));
  if (cells > kMaxModelSize) {
    fail(components, " components on ", width, " columns need ", cells, " numbers, and the limit is ", kMaxModelSize,
         has_matrices ? ": use covariance_type 'diag', or fewer columns" : "");
  }
}

void check_options(const FitOptions& options) {
  if (!(options.tol >= 0 && options.tol < kInf)) fail("tol must be finite and at least 0, but is ", options.tol);
  if (options.n_init == 0) fail("n_init must be at least 1");
  if (options.tol == 0 && !options.max_iter) fail("tol=0 runs exactly max_iter iterations, so it needs max_iter");
  if (const double added = options.reg_covar.value_or(0); !(added >= 0 && added < kInf)) {
    fail("reg_covar must be finite and at least 0, but is ", added);
  }
  if (options.df && options.tied_df) fail("df cannot be both held and tied");
  if (options.family != "t" && (options.df || options.tied_df))
    fail("df is for family 't', not '", options.family, "'");
  const Support support = family_named(options.family).support;
  if (support != Support::circle && (options.circle.period || (options.circle.low && options.angles.empty()))) {
    fail(support == Support::line
             ? "period and low must name the columns that are angles, as in period={1: 360}, with family '"
             : "period and low do not apply to family '",
         options.family, "'");
  }
  if (support > Support::circle && !options.angles.empty())
    fail("period does not apply to family '", options.family, "'");
  if (support != Support::line && (options.covariance_type != CovarianceType::full || options.reg_covar)) {
    fail("covariance_type and reg_covar are for families 'gaussian' and 't', not '", options.family, "'");
  }
  if (options.background && support > Support::circle)
    fail("background does not apply to family '", options.family, "'");
  if (options.fixed_components && !options.init) fail("fixed='components' needs init");
}

}  // namespace

std::string_view to_string(CovarianceType type) { return kCovarianceNames.at(static_cast<size_t>(type)); }

CovarianceType covariance_type_named(std::string_view name) {
  const auto* found = std::ranges::find(kCovarianceNames, name);
  if (found == kCovarianceNames.end()) {
    fail("covariance_type must be one of ", quoted_list(kCovarianceNames), ", but is '", name, "'");
  }
  return static_cast<CovarianceType>(found - kCovarianceNames.begin());
}

void check_request(const FitOptions& options, size_t width, size_t components) {
  if (width == 0) fail("X has no columns");
  if (width > kMaxColumns) fail("X has ", width, " columns, and the limit is ", kMaxColumns, ": rows are observations");
  if (components == 0) fail("n_components must be at least 1");
  if (components > kMaxFittedComponents)
    fail("n_components is ", components, ", and the limit is ", kMaxFittedComponents);
  check_options(options);
  if (!options.angles.empty() && options.angles.rbegin()->first >= width) {
    fail("period names column ", options.angles.rbegin()->first, ", but X has ", width, " columns");
  }
  if (family_named(options.family).support == Support::box && components > 1)
    fail("family 'uniform' has no mixtures: use background");
  check_size(options, width, components);
}

}  // namespace bellmix
