#include "bindings.hpp"

namespace bellmix::python {
namespace {

template <class T>
DataView view_as(const py::array& array) {
  const auto* cells = static_cast<const T*>(array.data());
  const auto rows = static_cast<std::size_t>(array.shape(0));
  if (array.ndim() == 1) return DataView::sequence(cells, rows, array.strides(0));
  return {cells, rows, static_cast<std::size_t>(array.shape(1)), array.strides(0), array.strides(1)};
}

}  // namespace

DataView view_of(const py::array& array) {
  if (array.ndim() != 1 && array.ndim() != 2) throw py::value_error("expected an array with one or two axes");
  if (py::isinstance<py::array_t<double>>(array)) return view_as<double>(array);
  if (py::isinstance<py::array_t<float>>(array)) return view_as<float>(array);
  throw py::type_error("expected a float32 or float64 array");
}

Parameter parameter_from(const std::string& name, const py::handle& value) {
  if (py::isinstance<py::float_>(value)) return {name, value.cast<double>()};
  const auto array = value.cast<py::array_t<double, py::array::c_style | py::array::forcecast>>();
  return {name, {array.data(), array.data() + array.size()}, {array.shape(), array.shape() + array.ndim()}};
}

Parameters parameters_from(const py::dict& values) {
  Parameters parameters;
  for (const auto& [name, value] : values) parameters.push_back(parameter_from(name.cast<std::string>(), value));
  return parameters;
}

py::dict dict_of(const Parameters& parameters) {
  py::dict values;
  for (const Parameter& parameter : parameters) {
    if (parameter.shape.empty()) {
      values[parameter.name.c_str()] = parameter.values[0];
      continue;
    }
    const py::array_t<double> array(parameter.shape, parameter.values.data());
    array.attr("setflags")("write"_a = false);
    values[parameter.name.c_str()] = array;
  }
  return values;
}

Circle circle_from(const py::dict& values) {
  return {values["period"].cast<std::optional<double>>(), values["low"].cast<std::optional<double>>()};
}

std::optional<DataView> optional_view(const std::optional<py::array>& array) {
  return array ? std::optional(view_of(*array)) : std::nullopt;
}

py::array_t<double> array_of(const std::vector<double>& values) {
  return py::array_t<double>(static_cast<py::ssize_t>(values.size()), values.data());
}

void raise_pending_signal() {
  const py::gil_scoped_acquire acquire;
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

}  // namespace bellmix::python
