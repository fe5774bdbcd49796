#include "bindings.hpp"

namespace bellmix::python {

void bind_functions(py::module_& module) {
  module.def("bessel_ratio", [](const py::array& array, double dim) {
    const DataView kappa = view_of(array);
    return filled({kappa.rows()}, [&](auto out) { special::bessel_ratio(kappa, out, dim); });
  });
  module.def("bessel_ratio_inverse", [](const py::array& array, double dim) {
    const DataView r = view_of(array);
    return filled({r.rows()}, [&](auto out) { special::bessel_ratio_inverse(r, out, dim); });
  });
}

}  // namespace bellmix::python
