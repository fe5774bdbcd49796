#define BOOST_TEST_MODULE bellmix
#include <boost/test/included/unit_test.hpp>
