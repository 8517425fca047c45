#include "arrays.hpp"

namespace eoc::bindings {

void register_ecoc(py::module_&) {}

}  // namespace eoc::bindings
