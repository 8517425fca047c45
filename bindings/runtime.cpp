#include <cstdlib>

#include "arrays.hpp"
#include "eoc/isa.hpp"
#include "eoc/parallel.hpp"
#include "eoc/resources.hpp"

namespace eoc::bindings {

void register_runtime(py::module_& module) {
  set_interrupt_hook([] {
    const py::gil_scoped_acquire acquired;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  });
  if (const char* forced = std::getenv("PYEOC_ISA"); forced && *forced) use_isa(forced);

  module.def("supported_isas", &supported_isas);
  module.def("active_isa", &active_isa_name);
  module.def("use_isa", &use_isa, "name"_a);
  module.def("max_threads", &max_threads);
  module.def("available_memory", [] { return available_memory().bytes; });
  module.def("require_memory", &require_memory, "n_bytes"_a, "what"_a);
  module.attr("MAX_CLASSES") = kMaxClasses;
}

}  // namespace eoc::bindings
