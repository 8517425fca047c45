#include "arrays.hpp"

namespace eoc::bindings {

void register_fusion(py::module_&) {}

}  // namespace eoc::bindings
