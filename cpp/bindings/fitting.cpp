#include "bindings.hpp"

namespace bellmix::python {
namespace {

py::list triples_of(const std::vector<PointMass>& masses) {
  py::list triples;
  for (const auto& [component, column, value] : masses) triples.append(py::make_tuple(component, column, value));
  return triples;
}

py::dict record_of(const MixtureFit& fit) {
  return py::dict("model"_a = Distribution(fit.model), "family"_a = fit.family,
                  "covariance_type"_a = to_string(fit.covariance_type), "log_likelihood"_a = fit.log_likelihood,
                  "n_parameters"_a = fit.n_parameters, "n_samples"_a = fit.n_samples, "bic"_a = fit.bic,
                  "aic"_a = fit.aic, "icl"_a = fit.icl, "stop_reason"_a = to_string(fit.stop_reason),
                  "initial_log_likelihood"_a = fit.initial_log_likelihood, "history"_a = array_of(fit.history),
                  "collapsed"_a = fit.collapsed, "shrunk"_a = fit.shrunk,
                  "point_masses"_a = triples_of(fit.point_masses), "redundant_columns"_a = fit.redundant_columns,
                  "rank"_a = fit.rank);
}

// The options that a selection may leave out for a family, as options_from takes them.
py::dict family_options_of(const FitOptions& options) {
  const auto circle = [](const Circle& own) { return py::dict("period"_a = own.period, "low"_a = own.low); };
  py::dict angles;
  for (const auto& [column, own] : options.angles) angles[py::int_(column)] = circle(own);
  const py::object bounds =
      options.df_bounds ? py::make_tuple(options.df_bounds->low, options.df_bounds->high) : py::object(py::none());
  py::list fixed;
  for (const Held& held : options.fixed)
    fixed.append(py::make_tuple(held.component, held.name, py::array_t<double>(held.shape, held.values.data())));
  return py::dict("df"_a = options.df, "df_bounds"_a = bounds, "tied_df"_a = options.tied_df,
                  "reg_covar"_a = options.reg_covar, "background"_a = options.background, "angles"_a = angles,
                  "fixed"_a = fixed, **circle(options.circle));
}

py::list records_of(const std::vector<MixtureFit>& fits) {
  py::list records;
  for (const MixtureFit& fit : fits) records.append(record_of(fit));
  return records;
}

// Calls fit(rows) without the GIL, on an array or on an object with `shape` and `ask`. Unless it is None, `heartbeat`
// is called on this thread with the latest progress, about 20 times a second.
template <class Fit>
auto on_rows(const py::object& rows, const py::object& heartbeat, const Progress& latest, const Fit& fit) {
  const auto run = [&](const auto& x) {
    const py::gil_scoped_release release;
    const InterruptScope interrupts([&] {
      raise_pending_signal();
      const py::gil_scoped_acquire acquire;
      if (!heartbeat.is_none()) heartbeat(latest.iteration, latest.log_likelihood);
    });
    return fit(x);
  };
  if (py::isinstance<py::array>(rows)) return run(view_of(rows));
  const auto shape = rows.attr("shape").cast<std::vector<std::size_t>>();
  return run(Partitions{shape.size() == 2 ? shape[1] : 1, shape.size() == 2, [&](const std::string& request) {
                          InterruptScope::poll();
                          const py::gil_scoped_acquire acquire;
                          return rows.attr("ask")(py::bytes(request)).cast<std::string>();
                        }});
}

void bind_partitions(py::module_& module) {
  module.def(
      "answer", [](const std::string& request, const py::array& rows, std::size_t first_row,
                   const std::optional<py::array>& weights, const std::optional<py::array>& labels, bool use_threads) {
        const Partition partition{view_of(rows), first_row, optional_view(weights), use_threads, optional_view(labels)};
        return py::bytes(released([&] { return answer(request, partition); }));
      });
  module.def("combine", [](const std::string& request, const std::vector<std::string>& answers) {
    return py::bytes(released([&] { return combine(request, answers); }));
  });
}

// Making a Python object of a small fit costs a good part of the fit, so each is made when it is asked for.
struct GroupFits {
  std::vector<GroupFit> all;
};

void bind_groups(py::module_& module) {
  py::class_<GroupFits>(module, "GroupFits").def("record", [](const GroupFits& self, std::size_t group) {
    return record_of(self.all.at(group).fit.value());
  });
  module.def("fit_mixtures",
             [](const py::array& rows, const py::array& groups, std::size_t n_components, const py::dict& given) {
               const DataView x = view_of(rows);
               const DataView keys = view_of(groups);
               const FitOptions options = options_from(given);
               GroupFits fits{released([&] { return fit_mixtures(x, keys, n_components, options); })};
               std::map<std::size_t, std::string> errors;
               std::vector<std::size_t> degenerate;
               std::vector<std::size_t> unfinished;
               for (std::size_t g = 0; g < fits.all.size(); ++g) {
                 const std::optional<MixtureFit>& fit = fits.all[g].fit;
                 if (!fit) {
                   errors[g] = fits.all[g].error;
                 } else if (!fit->collapsed.empty() || !fit->redundant_columns.empty()) {
                   degenerate.push_back(g);
                 } else if (!fit->converged) {
                   unfinished.push_back(g);
                 }
               }
               return py::make_tuple(std::move(fits), errors, degenerate, unfinished);
             });
}

}  // namespace

void bind_fitting(py::module_& module) {
  bind_partitions(module);
  module.def("fit_mixture",
             [](const py::object& rows, std::size_t n_components, const py::dict& given, const py::object& heartbeat) {
               FitOptions options = options_from(given);
               Progress latest{};
               if (!options.progress) options.progress = [&](const Progress& progress) { latest = progress; };
               return record_of(on_rows(rows, heartbeat, latest,
                                        [&](const auto& x) { return fit_mixture(x, n_components, options); }));
             });
  module.def("select_mixture",
             [](const py::object& rows, const py::dict& grid, const py::dict& given, const py::object& heartbeat) {
               const FitOptions options = options_from(given);
               const Candidates candidates = candidates_from(grid);
               const Selection selection =
                   on_rows(rows, heartbeat, {}, [&](const auto& x) { return select_mixture(x, candidates, options); });
               const py::list records = records_of(selection.fits);
               for (std::size_t i = 0; i < selection.options.size(); ++i)
                 records[i]["taken"] = family_options_of(selection.options[i]);
               return py::make_tuple(records, selection.ranking, selection.is_cut_short);
             });
  bind_groups(module);
  module.def("fit_classes",
             [](const py::array& rows, const py::array& classes, const py::dict& grid, const py::dict& given) {
               const DataView x = view_of(rows);
               const DataView keys = view_of(classes);
               const FitOptions options = options_from(given);
               const Candidates candidates = candidates_from(grid);
               const ClassesFit fit = released([&] { return fit_classes(x, keys, candidates, options); });
               return py::make_tuple(Distribution(fit.model), records_of(fit.fits));
             });
  module.def("update_mixture", [](const Distribution& model, double weight_seen,
                                  const std::vector<std::size_t>& redundant_columns, const py::array& array,
                                  const py::dict& given) {
    const DataView batch = view_of(array);
    const FitOptions options = options_from(given);
    const OnlineFit state =
        released([&] { return update_mixture({Mixture(model), weight_seen, redundant_columns}, batch, options); });
    return py::make_tuple(Distribution(state.model), state.weight_seen, state.redundant_columns);
  });
  module.def("bootstrap",
             [](const Distribution& model, const py::array& array, std::size_t count, const py::dict& given) {
               const DataView x = view_of(array);
               const FitOptions options = options_from(given);
               return records_of(released([&] { return bootstrap(Mixture(model), x, count, options); }));
             });
  module.def("fit_distribution",
             [](const std::string& kind, const py::object& rows, const py::dict& given,
                const std::optional<py::array>& weight_array, const std::vector<std::string>& columns) {
               const std::optional<DataView> weights = optional_view(weight_array);
               const Parameters held = parameters_from(given);
               const DistributionFit fit = on_rows(rows, py::none(), {}, [&]<class Data>(const Data& x) {
                 if constexpr (std::same_as<Data, Partitions>) {
                   return fit_distribution(kind, x, held, columns);
                 } else {
                   return fit_distribution(kind, x, held, weights, columns);
                 }
               });
               return py::make_tuple(fit.distribution, to_string(fit.stop_reason), fit.collapsed, fit.redundant_columns,
                                     triples_of(fit.point_masses));
             });
}

}  // namespace bellmix::python
