#include "shop.h"

int order(const std::string& item) { return 2 * price(item); }
