#pragma once

// Each binding views its input, allocates its output, releases the GIL and makes one call.

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <span>

#include "bellmix/bellmix.hpp"

namespace bellmix::python {

namespace py = pybind11;
using pybind11::literals::operator""_a;

void bind_catalogue(py::module_& module);
void bind_distributions(py::module_& module);
void bind_fitting(py::module_& module);
void bind_variational(py::module_& module);
void bind_files(py::module_& module);
void bind_functions(py::module_& module);

// A view of a float32 or float64 array with one or two axes.
DataView view_of(const py::array& array);
Parameter parameter_from(const std::string& name, const py::handle& value);
Parameters parameters_from(const py::dict& values);
py::dict dict_of(const Parameters& parameters);
Circle circle_from(const py::dict& values);
std::optional<DataView> optional_view(const std::optional<py::array>& array);
py::array_t<double> array_of(const std::vector<double>& values);
FitOptions options_from(const py::dict& given);
Candidates candidates_from(const py::dict& grid);

void raise_pending_signal();

// Runs call() without the GIL, and lets Ctrl-C stop it.
template <class Call>
auto released(const Call& call) {
  const py::gil_scoped_release release;
  const InterruptScope interrupts(raise_pending_signal);
  return call();
}

// A new array of the given shape, which fill(span) fills without the GIL.
template <class T = double, class Fill>
py::array_t<T> filled(const std::vector<std::size_t>& shape, const Fill& fill) {
  py::array_t<T> out(shape);
  const std::span<T> values(out.mutable_data(), static_cast<std::size_t>(out.size()));
  released([&] { fill(values); });
  return out;
}

}  // namespace bellmix::python
