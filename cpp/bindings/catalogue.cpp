// The names, defaults and formulas that Python would otherwise repeat.

#include "bindings.hpp"

namespace bellmix::python {

void bind_catalogue(py::module_& module) {
  const py::object frozen = py::module_::import("builtins").attr("frozendict");
  py::dict known_families;
  for (const FamilyTraits& family : families()) {
    known_families[py::cast(family.name)] = frozen(
        "sequence_kind"_a = family.sequence_kind, "table_kind"_a = family.table_kind, "has_forms"_a = family.has_forms);
  }
  module.attr("FAMILIES") = frozen(known_families);
  py::dict forms;
  for (const FormTraits& form : covariance_types()) {
    forms[py::cast(to_string(form.type))] =
        frozen("correlated"_a = form.correlated, "spherical"_a = form.spherical, "tied"_a = form.tied,
               "code"_a = form.code, "follows_units"_a = form.follows_units, "low_rank"_a = form.low_rank);
  }
  module.attr("FORMS") = frozen(forms);

  const FitOptions options;
  const Candidates candidates;
  module.attr("DEFAULTS") = frozen(
      "family"_a = options.family, "covariance_type"_a = to_string(options.covariance_type), "tol"_a = options.tol,
      "accelerate"_a = options.accelerate, "seed"_a = options.seed, "criterion"_a = to_string(candidates.criterion));

  module.def("usual_forms", [](std::size_t columns, bool all) {
    py::list names;
    for (const CovarianceType type : all ? mclust_forms(columns) : unit_free_forms(columns))
      names.append(to_string(type));
    return names;
  });
  module.def("bic", &bic).def("aic", &aic);
  module.def("count_parameters", [](std::size_t columns, std::size_t n_components, std::string_view form) {
    return count_parameters(columns, n_components, {.covariance_type = covariance_type_named(form)});
  });
  module.def("ranking", [](const std::vector<std::pair<std::size_t, double>>& pairs) {
    std::vector<Standing> standings;
    standings.reserve(pairs.size());
    for (const auto& [collapsed, score] : pairs) standings.push_back({collapsed, score});
    return ranking(standings);
  });
}

}  // namespace bellmix::python
