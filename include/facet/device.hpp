#pragma once

#include <facet/device/aspect.hpp>
#include <facet/device/backend/spaces.hpp>
#include <facet/device/device_with.hpp>
#include <facet/device/discover.hpp>
#include <facet/device/error.hpp>
#include <facet/device/facts.hpp>
#include <facet/device/instance.hpp>
#include <facet/device/request.hpp>
#include <facet/device/select.hpp>
