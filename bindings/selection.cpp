#include "arrays.hpp"

namespace eoc::bindings {

void register_selection(py::module_&) {}

}  // namespace eoc::bindings
