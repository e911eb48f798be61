#pragma once
#include <string>

#include "text.h"

int order(const std::string& item);
int price(const std::string& item);
