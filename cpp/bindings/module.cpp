#include "bellmix/runtime.hpp"
#include "bindings.hpp"

PYBIND11_MODULE(_core, module, pybind11::mod_gil_not_used()) {
  using namespace bellmix::python;  // NOLINT(google-build-using-namespace)
  // It is also a ValueError, as NumPy's LinAlgError is.
  py::register_local_exception<bellmix::NumericalError>(
      module, "NumericalError", py::make_tuple(py::handle(PyExc_ArithmeticError), py::handle(PyExc_ValueError)))
      .attr("__doc__") = "The call was valid, but float64 could not carry it out.";
  bind_catalogue(module);
  bind_distributions(module);
  bind_fitting(module);
  bind_variational(module);
  bind_functions(module);
  bind_files(module);
  module.attr("__version__") = BELLMIX_VERSION;
  module.def("build_info", [] {
    const bellmix::BuildInfo info = bellmix::build_info();
    return py::dict("simd"_a = info.simd, "simd_available"_a = info.simd_available, "threads"_a = info.threads,
                    "openmp"_a = info.openmp);
  });
}
