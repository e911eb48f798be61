#pragma once
#include <regex>
#include <string>

bool matches(const std::string& text, const std::string& pattern);
