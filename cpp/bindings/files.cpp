#include <pybind11/stl/filesystem.h>

#include <cstring>

#include "bindings.hpp"

namespace bellmix::python {
namespace {

void translate(std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param): pybind11's signature
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const std::filesystem::filesystem_error& error) {
    // OSError picks its subclass from the number.
    const py::object name = py::module_::import("os").attr("fspath")(error.path1());
    PyErr_SetObject(PyExc_OSError, py::make_tuple(error.code().value(), error.code().message(), name).ptr());
  } catch (const std::invalid_argument& error) {
    // A message may quote a path, or part of a name, that is not whole UTF-8.
    const auto length = static_cast<py::ssize_t>(std::strlen(error.what()));
    PyErr_SetObject(PyExc_ValueError,
                    py::reinterpret_steal<py::object>(PyUnicode_DecodeUTF8(error.what(), length, "replace")).ptr());
  }
}

}  // namespace

void bind_files(py::module_& module) {
  py::register_local_exception_translator(translate);
  module.def("save", [](const Distribution& distribution, const std::filesystem::path& path) {
    released([&] { save(distribution, path); });
  });
  module.def("load", [](const std::filesystem::path& path) { return released([&] { return load(path); }); });
}

}  // namespace bellmix::python
