#include "fit/options.hpp"

#include <algorithm>
#include <array>

#include "bellmix/limits.hpp"
#include "families/registry.hpp"
#include "support/errors.hpp"
#include "support/numbers.hpp"

namespace bellmix {
namespace {

using Described = const FamilyDescriptor&;

// Options that only some families take.
struct Partial {
  std::string_view subject;
  bool (*is_taken_by)(Described);
  bool (*is_set)(const FitOptions&);
  void (*unset)(FitOptions&);
};

constexpr std::array kPartialOptions = {
    Partial{"df is", [](Described family) { return family.has(Role::tail); },
            [](const FitOptions& options) { return options.df || options.tied_df || options.df_bounds; },
            [](FitOptions& options) {
              options.df.reset();
              options.df_bounds.reset();
              options.tied_df = false;
            }},
    Partial{
        "covariance_type and reg_covar are", [](Described family) { return family.has_forms; },
        [](const FitOptions& options) { return options.covariance_type != CovarianceType::full || options.reg_covar; },
        [](FitOptions& options) {
          options.covariance_type = CovarianceType::full;
          options.reg_covar.reset();
          options.rank.reset();
        }},
    Partial{"period and low, unless they name the columns that are angles as in period={1: 360}, are",
            [](Described family) { return family.geometry == Geometry::circle; },
            [](const FitOptions& options) {
              return options.circle.period || (options.circle.low && options.angles.empty());
            },
            [](FitOptions& options) {
              options.circle = {.low = options.angles.empty() ? std::nullopt : options.circle.low};
            }},
    Partial{"period is",
            [](Described family) { return family.geometry == Geometry::circle || family.angles != nullptr; },
            [](const FitOptions& options) { return !options.angles.empty(); },
            [](FitOptions& options) {
              options.angles.clear();
              options.circle = {};
            }},
    Partial{"background is", [](Described family) { return family.background != nullptr; },
            [](const FitOptions& options) { return options.background; },
            [](FitOptions& options) { options.background = false; }}};

[[noreturn]] void refuse(const Partial& option, Described asked) {
  std::vector<std::string_view> takers;
  for (const FamilyDescriptor* family : all_families()) {
    if (option.is_taken_by(*family)) takers.push_back(family->name);
  }
  fail(option.subject, takers.size() > 1 ? " for families " : " for family ", quoted_list(takers), ", not '",
       asked.name, "'");
}

bool has_whole_matrices(const FitOptions& options) {
  return family_named(options.family).has_forms && form_of(options.covariance_type).traits.correlated && !options.rank;
}

void check_form(const FitOptions& options, size_t width) {
  const FormDescriptor& form = form_of(options.covariance_type);
  if (form.traits.low_rank && !options.rank) fail("covariance_type 'factor' needs rank, the number of factors");
  if (options.rank && !form.traits.low_rank) fail("rank is for covariance_type 'factor', not '", form.name, "'");
  if (options.rank == 0) fail("rank must be at least 1: with no factors, use covariance_type 'diag'");
  if (options.rank > kMaxRank) fail("rank is ", *options.rank, ", and the limit is ", kMaxRank);
  if (form.is_linked() && !form.traits.follows_units && width > kMaxTurnedColumns) {
    fail("covariance_type '", form.name, "' takes up to ", kMaxTurnedColumns, " columns, and X has ", width,
         ": use covariance_type 'factor'");
  }
}

void check_size(const FitOptions& options, size_t width, size_t components) {
  const size_t cells = components * size_of_component(options, width);
  if (cells > kMaxModelSize) {
    fail(components, " components on ", width, " columns need ", cells, " numbers, and the limit is ", kMaxModelSize,
         has_whole_matrices(options) ? ": use covariance_type 'diag' or 'factor', or fewer columns" : "");
  }
}

void check_values(const FitOptions& options) {
  if (!(options.tol >= 0 && options.tol < kInf)) fail("tol must be finite and at least 0, but is ", options.tol);
  if (options.n_init == 0) fail("n_init must be at least 1");
  if (options.tol == 0 && !options.max_iter && !options.last_change_from)
    fail("tol=0 runs exactly max_iter iterations, so it needs max_iter");
  if (const double added = options.reg_covar.value_or(0); !(added >= 0 && added < kInf)) {
    fail("reg_covar must be finite and at least 0, but is ", added);
  }
  if (options.df && options.tied_df) fail("df cannot be both held and tied");
  if (const DfBounds bounds = options.df_bounds.value_or(DfBounds{});
      !(bounds.low >= 1e-3 && bounds.low <= bounds.high))
    fail("the bounds of df must have 0.001 <= low <= high, but are ", bounds.low, " and ", bounds.high);
  if (options.df && options.df_bounds) fail("df cannot be both held and bounded");
  if (options.fixed_components && !options.init) fail("fixed='components' needs init");
}

// Whether the family, or that of the angles beside it, has a parameter of this name.
bool can_hold(Described family, std::string_view name, size_t angles, size_t width, bool is_table) {
  const bool has_angles = family.angles != nullptr && angles > 0;
  if (has_angles && family.angles->sequence.index_of(name)) return true;
  const bool multivariate = family.geometry != Geometry::circle && (has_angles ? width > angles + 1 : is_table);
  return (multivariate ? family.table : family.sequence).index_of(name).has_value();
}

}  // namespace

size_t size_of_component(const FitOptions& options, size_t width) {
  return width + (has_whole_matrices(options) ? triangle(width) : width * (1 + options.rank.value_or(0)));
}

void check_request(const FitOptions& options, size_t width, size_t components) {
  if (width == 0) fail("X has no columns");
  if (width > kMaxColumns) fail("X has ", width, " columns, and the limit is ", kMaxColumns, ": rows are observations");
  if (components == 0) fail("n_components must be at least 1");
  if (components > kMaxFittedComponents)
    fail("n_components is ", components, ", and the limit is ", kMaxFittedComponents);
  check_values(options);
  Described family = family_named(options.family);
  for (const Partial& option : kPartialOptions) {
    if (option.is_set(options) && !option.is_taken_by(family)) refuse(option, family);
  }
  if (!options.angles.empty() && options.angles.rbegin()->first >= width) {
    fail("period names column ", options.angles.rbegin()->first, ", but X has ", width, " columns");
  }
  if (!family.has_mixtures && components > 1) fail("family '", family.name, "' has no mixtures: use background");
  check_form(options, width);
  check_size(options, width, components);
}

void drop_foreign_options(FitOptions& options, std::span<const std::string> families, size_t width, bool is_table) {
  const auto only_others = [&](const auto& takes) {
    return !takes(family_named(options.family)) && std::ranges::any_of(families, takes, family_named);
  };
  std::erase_if(options.fixed, [&, angles = options.angles.size()](const Held& held) {
    return only_others([&](Described family) { return can_hold(family, held.name, angles, width, is_table); });
  });
  for (const Partial& option : kPartialOptions) {
    if (only_others(option.is_taken_by)) option.unset(options);
  }
}

}  // namespace bellmix
