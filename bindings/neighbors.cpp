#include "arrays.hpp"

namespace eoc::bindings {

void register_neighbors(py::module_&) {}

}  // namespace eoc::bindings
