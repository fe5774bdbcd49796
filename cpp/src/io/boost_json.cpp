// Alone in its object, so that the linker leaves it out if the host program has its own copy.
#include <boost/json/src.hpp>
