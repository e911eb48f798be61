#include "shop.h"

int price(const std::string& item) { return matches(item, "t.a") ? 3 : 5; }
